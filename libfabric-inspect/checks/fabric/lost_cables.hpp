// A cable that fails leaves two down ports, and nothing that says they belong together.
#pragma once

#include <map>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// Pairs down switch ports, both ways round: by their last peers, else where a switch lacks one uplink, and the
/// switch that it should lead to has just one down port that was once up.
std::map<PortRef, PortRef> pair_lost_cables(const CheckContext& context);

}  // namespace fabric_inspect::checks
