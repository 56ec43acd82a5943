// What `ibwalk diff` found, as JSON: docs/schemas/diff.schema.json.
#pragma once

#include <iosfwd>
#include <optional>
#include <vector>

#include "diff/change.hpp"
#include "diff/plan/cabling_plan.hpp"

namespace fabric_inspect::diff {

struct Comparison {
  std::vector<Change> changes;
  std::optional<CablingPlan> plan;
  std::vector<std::string> caveats;     // why there may be more, besides the changes that are `not_seen`
  std::size_t recognised_switches = 0;  // that have no name, and go by the plan's
  bool is_simulated = false;

  std::size_t count_not_seen() const;
  bool is_complete() const { return caveats.empty() && count_not_seen() == 0; }
};

void write_comparison(std::ostream& out, const Comparison& comparison);

}  // namespace fabric_inspect::diff
