// The rows of fabric_checks() that judge the routing as a whole.
#pragma once

#include <optional>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// Why the tables allow no verdict on loops, on balance, or on multicast trees.
std::optional<Skipped> unless_tables_are_in_use(const CheckContext& context);
std::optional<Skipped> unless_all_routes_count(const CheckContext& context);
std::optional<Skipped> unless_all_groups_count(const CheckContext& context);

std::optional<Skipped> unless_link_settings_are_known(const CheckContext& context);

/// What a verdict leaves out, although the check runs.
std::optional<Skipped> routes_left_out(const CheckContext& context);
std::optional<Skipped> groups_left_out(const CheckContext& context);
std::optional<Skipped> routes_or_groups_left_out(const CheckContext& context);

Faults check_credit_loop(const CheckContext& context);
Faults check_multicast_broken(const CheckContext& context);
Faults check_route_balance(const CheckContext& context);
Faults check_adaptive_routing(const CheckContext& context);
Faults check_link_mismatch(const CheckContext& context);

}  // namespace fabric_inspect::checks
