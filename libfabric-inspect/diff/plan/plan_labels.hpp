#pragma once

#include "diff/plan/cabling_plan.hpp"

namespace fabric_inspect::diff {

/// The plan with a number for each port that it gives by its label. Throws InputError for a label that no port has.
CablingPlan with_port_numbers(CablingPlan plan, const Fabric& fabric);

}  // namespace fabric_inspect::diff
