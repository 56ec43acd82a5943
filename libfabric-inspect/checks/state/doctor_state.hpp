// What ibdoctor remembers from one run to the next: docs/schemas/doctor-state.schema.json.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "checks/finding.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::checks {

inline constexpr unsigned kStateVersion = 1;

struct RememberedFault {
  std::string id;
  std::vector<std::string> keys;  // by any of which it is known again
  Check check = Check::other;
  Severity severity = Severity::note;      // the worst that it has been
  std::optional<std::size_t> uplinks;      // the fewest that its switch has had
  std::vector<Check> checks;               // all that have blamed it
  std::optional<double> bytes_per_second;  // the least that its link has had
  bool was_rate_expected = false;          // by --expect
  std::string summary;
  std::string remedy;
  diff::PlanEntry plan;
  Place place;
  std::optional<Place> peer;
  WallTime first_seen;
  WallTime last_seen;
};

struct DoctorState {
  Fabric reading;
  Fabric lost;  // the cables that were gone by then, as LastPeers has them
  std::vector<RememberedFault> faults;
  std::vector<std::string> unseen;
  std::optional<Place> master;  // the last master subnet manager that was looked for and found
};

void write_state(std::ostream& out, const DoctorState& state);

/// Throws InputError.
DoctorState read_state(std::string text, const std::string& name);

}  // namespace fabric_inspect::checks
