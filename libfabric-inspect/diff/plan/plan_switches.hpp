// A new cluster's switches seldom have the names that its plan gives them: unmanaged ones have none at all.
#pragma once

#include <string>
#include <vector>

#include "diff/plan/cabling_plan.hpp"

namespace fabric_inspect::diff {

struct RecognisedSwitch {
  NodeIndex node;
  std::string planned_name;
};

/// Finds by their cables the switches that the plan names and no node answers to, from the hosts upwards. Each is the
/// switch, unknown to the plan, that holds most of the cables planned for it and at least two.
std::vector<RecognisedSwitch> recognise_switches(const CablingPlan& plan, const Fabric& fabric);

}  // namespace fabric_inspect::diff
