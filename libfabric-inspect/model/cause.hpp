#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/words.hpp"

namespace fabric_inspect {

/// Why something is unknown. The words are part of the JSON contract: add, never rename.
/// Recordings store them by number: add at the end.
enum class Cause : std::uint8_t {
  no_answer,        // silence: a dead device, a key, a partition and a lost MAD all look like this
  bad_answer,       // busy throughout, cut short, or nonsense
  unsupported,      // the device said so, or is of a vendor that must not be asked
  no_lid,           // the question needs a LID, and no subnet manager has assigned one
  class_ignored,    // not asked, because the devices before it all ignored such questions
  hop_limit,        // a directed route holds 63 hops
  node_incomplete,  // the node said who it is, but not everything else
  manager_silent,   // a port claims to run a subnet manager that does not answer
  duplicate_guid,   // nodes that share a GUID could not be told apart
  not_in_file,      // a saved fabric refers to something that it does not hold
  unreadable_line,  // a saved fabric has a record that makes no sense
  link_dropped,     // the link went down while it was being followed
  size_limit,       // more nodes than any real subnet has
  host_not_found,   // a host that was asked for is not on the fabric
  duplicate_lid,    // another node has the same LID, so an answer could be either's
  unconfirmed,      // counters carry no GUID, and it is not certain which device answers at the LID
  no_access,        // the local port is down or gone
  no_module,        // the port's cage is empty, or it has none
  inconsistent,     // the answer contradicts what is known of the port, and was discarded
};
constexpr auto words_of(Cause) {
  return words("no_answer", "bad_answer", "unsupported", "no_lid", "class_ignored", "hop_limit", "node_incomplete",
               "manager_silent", "duplicate_guid", "not_in_file", "unreadable_line", "link_dropped", "size_limit",
               "host_not_found", "duplicate_lid", "unconfirmed", "no_access", "no_module", "inconsistent");
}

/// Whether it leaves an answer partial. What a device lacks by design does not.
constexpr bool is_lack(std::optional<Cause> cause) {
  return cause && cause != Cause::unsupported && cause != Cause::no_module;
}

/// Why a reading is missing, in words for people.
std::string_view explain(Cause cause);

/// Stands where a fact was asked for and not had.
struct Unknown {
  Cause cause = Cause::no_answer;
  std::string detail;
  friend bool operator==(const Unknown&, const Unknown&) = default;
};

}  // namespace fabric_inspect
