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
    case Cause::no_module: return "no module is plugged in";
    case Cause::inconsistent: return "the answer contradicts what is known of the port, and was discarded";
    case Cause::bad_answer: return "no usable answer";
    case Cause::duplicate_lid: return "not asked, because another device has the same LID";
    case Cause::hop_limit: return "it is farther than the 63 hops that a directed route holds";
    case Cause::node_incomplete: return "the node answers only in part";
    case Cause::manager_silent: return "a subnet manager does not answer";
    case Cause::duplicate_guid: return "nodes that share a GUID could not be told apart";
    case Cause::not_in_file: return "the file does not hold that";
    case Cause::unreadable_line: return "the file has a record that makes no sense";
    case Cause::link_dropped: return "the link went down while it was being followed";
    case Cause::size_limit: return "there are more nodes than any real subnet has";
    case Cause::host_not_found: return "a host that was asked for is not on the fabric";
  }
  return "an unknown cause";
}

}  // namespace fabric_inspect
