// The rows of fabric_checks(). Each looks at the whole fabric, unless it says otherwise: diagnose() applies the scope.
#pragma once

#include <optional>

#include "checks/fabric/check_context.hpp"
#include "checks/finding.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::checks {

/// Whether a subnet manager has ever brought a port to Active.
bool is_configured(const Fabric& fabric);

// Why a check cannot run, other than for want of a reading.
std::optional<Skipped> unless_managers_are_known(const CheckContext& context);
std::optional<Skipped> unless_port_states_are_known(const CheckContext& context);
std::optional<Skipped> unless_rates_are_known(const CheckContext& context);
std::optional<Skipped> unless_there_is_a_plan(const CheckContext& context);
std::optional<Skipped> unless_cables_can_be_compared(const CheckContext& context);
std::optional<Skipped> unless_hosts_are_chosen(const CheckContext& context);

Faults check_subnet_manager(const CheckContext& context);
Faults check_node_silent(const CheckContext& context);
Faults check_port_not_active(const CheckContext& context);
Faults check_link_down(const CheckContext& context);

Faults check_duplicate_guid(const CheckContext& context);
Faults check_duplicate_lid(const CheckContext& context);
Faults check_duplicate_description(const CheckContext& context);

Faults check_link_degraded(const CheckContext& context);
Faults check_link_flapping(const CheckContext& context);
Faults check_link_errors(const CheckContext& context);
Faults check_congestion(const CheckContext& context);
std::optional<Skipped> roots_between_switches_left_out(const CheckContext& context);

Faults check_uplinks_uneven(const CheckContext& context);
Faults check_rail_miswired(const CheckContext& context);
Faults check_host_missing(const CheckContext& context);
Faults check_plan_mismatch(const CheckContext& context);

// These compare only what is in the scope.
Faults check_route_broken(const CheckContext& context);
Faults check_route_shared(const CheckContext& context);
Faults check_partition_mismatch(const CheckContext& context);
Faults check_firmware_mixed(const CheckContext& context);

}  // namespace fabric_inspect::checks
