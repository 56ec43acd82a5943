#include "checks/fabric/fabric_checks.hpp"

#include <algorithm>
#include <array>

#include "checks/fabric/check_functions.hpp"

namespace fabric_inspect::checks {

std::span<const FabricCheck> fabric_checks() {
  // clang-format off
  static constexpr auto kChecks = std::to_array<FabricCheck>({
    {"subnet-manager", "no master, several masters, or a manager that hangs", Needs::managers, false, check_subnet_manager},
    {"duplicate-guid", "nodes or ports that share a GUID", Needs::nothing, false, check_duplicate_guid},
    {"duplicate-lid", "ports that share a LID", Needs::nothing, false, check_duplicate_lid},
    {"node-silent", "a link that is up, to a node that does not answer", Needs::nothing, true, check_node_silent},
    {"link-degraded", "a link slower than it is enabled for, or than its like", Needs::nothing, true, check_link_degraded},
    {"link-flapping", "a link that goes down or retrains", Needs::counters, true, check_link_flapping},
    {"link-errors", "error counters that rise, or stand far above others'", Needs::counters, true, check_link_errors},
    {"link-down", "a switch port that is down with errors, or training", Needs::port_states, true, check_link_down},
    {"port-not-active", "a port that is up but was never configured", Needs::nothing, true, check_port_not_active},
    {"host-missing", "a host, or one of its adapters, not on the fabric", Needs::nothing, true, check_host_missing},
    {"route-broken", "dead ends and loops in the forwarding tables", Needs::routes, true, check_route_broken},
    {"partition-mismatch", "hosts with no partition in which they can talk", Needs::partitions, false, check_partition_mismatch},
    {"congestion", "the port at the root of congestion", Needs::two_readings, true, check_congestion},
    {"rail-miswired", "an adapter cabled to the leaf of another rail", Needs::nothing, false, check_rail_miswired},
    {"uplinks-uneven", "a switch with fewer uplinks than its like", Needs::every_port, true, check_uplinks_uneven},
    {"firmware-mixed", "different versions under one PSID", Needs::firmware, false, check_firmware_mixed},
    {"duplicate-description", "nodes that share a name, or have none", Needs::nothing, false, check_duplicate_description},
    {"route-shared", "a link with far more of a job's routes than its peers", Needs::job_routes, false, check_route_shared},
  });
  // clang-format on
  return kChecks;
}

bool FabricQuestion::needs(Needs need) const {
  return std::ranges::any_of(
      fabric_checks(), [&](const FabricCheck& check) { return check.needs == need && rules.chooses(check.name); });
}

}  // namespace fabric_inspect::checks
