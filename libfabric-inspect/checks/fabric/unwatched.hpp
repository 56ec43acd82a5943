// Ports that were read, and of which the two readings still do not show what rose.
#pragma once

#include <string>
#include <vector>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// Lines for Diagnosis::unseen: on ports that the earlier reading lacks, and on counters that are full or were cleared.
std::vector<std::string> describe_unwatched(const CheckContext& context);

}  // namespace fabric_inspect::checks
