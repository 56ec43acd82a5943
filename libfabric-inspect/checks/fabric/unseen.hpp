// What the checks lack.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// Why a check cannot do all its work; nothing where it can.
std::optional<Skipped> lack_of(const FabricCheck& check, const CheckContext& context);

/// Lines for Diagnosis::unseen: what the chosen checks need of the scope, and have only for other parts of it, or asked
/// for in vain.
std::vector<std::string> describe_unseen(const CheckContext& context);

}  // namespace fabric_inspect::checks
