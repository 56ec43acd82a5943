#include "model/cause.hpp"

namespace fabric_inspect {

std::string_view explain(Cause cause) {
  switch (cause) {
    case Cause::no_answer:
      return "no answer; a hung device, a key (--keys), a partition (--pkey) and a missing route all look like this";
    case Cause::unsupported: return "the device does not support the question";
    case Cause::no_lid: return "no LID to ask at, because no subnet manager has configured the port";
    case Cause::class_ignored:
      return "it ignores such questions, or was not asked because the first few dozen devices did; the likely cause "
             "is a key for that class (--keys), or limited membership of the partition (--pkey)";
    case Cause::unconfirmed: return "it is not certain which device answers at its LID";
    case Cause::no_access: return "the local port is down or gone";
    case Cause::bad_answer: return "no usable answer";
    case Cause::duplicate_lid: return "not asked, because another device has the same LID";
    default: return word(cause);
  }
}

}  // namespace fabric_inspect
