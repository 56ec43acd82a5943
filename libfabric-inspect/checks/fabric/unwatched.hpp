// Ports that were read, and of which the two readings still do not show what rose.
#pragma once

#include <string>
#include <vector>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// Lines for Diagnosis::unseen: on ports that the earlier reading lacks, and on counters that were refused, are stuck
/// at their maximum, or were cleared.
std::vector<std::string> describe_unwatched(const CheckContext& context);

/// A note for each kind of counter that some ports did not give, and without which their errors can still be judged.
Faults note_unread_counters(const CheckContext& context);

}  // namespace fabric_inspect::checks
