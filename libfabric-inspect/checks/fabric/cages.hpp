// From NDR on, one module serves both ports of a cage.
#pragma once

#include <string>
#include <vector>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// Makes like faults at both ports of a cage one finding, which suspects the module. They must have their places.
void join_faults_of_one_cage(const CheckContext& context, Faults& faults);

/// The cages of which both ports are among those given, in order.
std::vector<unsigned> whole_cages(const Node& node, const std::vector<PortNumber>& ports);

}  // namespace fabric_inspect::checks
