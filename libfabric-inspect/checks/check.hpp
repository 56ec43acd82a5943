#pragma once

#include <cstdint>

#include "base/words.hpp"

namespace fabric_inspect::checks {

/// Every check: of a fabric, of a host, and of hosts compared. Their words are in users' scripts and ignore files.
// clang-format off
enum class Check : std::uint8_t {
  subnet_manager, duplicate_guid, duplicate_lid, node_silent, link_degraded, link_flapping, link_errors, link_down,
  port_not_active, host_missing, route_broken, partition_mismatch, congestion, rail_miswired, uplinks_uneven,
  firmware_mixed, duplicate_description, route_shared, plan_mismatch,
  bit_errors, link_margin, module_limits, module_firmware, chip_hot, fan_failed, supply_failed,
  credit_loop, multicast_broken, route_balance, adaptive_routing, link_mismatch,

  host_adapter, host_port, host_lid, host_rate, host_flaps, host_errors, host_transport, device_files, verbs_provider,
  locked_memory, pcie_link, pcie_acs, gpudirect, cpu_locality, host_link_layer,

  software_differs, firmware_differs, ports_differ, limits_differ,

  launch_start, launch_reach, launch_verbs,

  other,  // of a later release, in a host's report
};
// clang-format on
constexpr auto words_of(Check) {
  return words("subnet-manager", "duplicate-guid", "duplicate-lid", "node-silent", "link-degraded", "link-flapping",
               "link-errors", "link-down", "port-not-active", "host-missing", "route-broken", "partition-mismatch",
               "congestion", "rail-miswired", "uplinks-uneven", "firmware-mixed", "duplicate-description",
               "route-shared", "plan-mismatch", "bit-errors", "link-margin", "module-limits", "module-firmware",
               "chip-hot", "fan-failed", "supply-failed", "credit-loop", "multicast-broken", "route-balance",
               "adaptive-routing", "link-mismatch", "host-adapter", "host-port", "host-lid", "host-rate", "host-flaps",
               "host-errors", "host-transport", "device-files", "verbs-provider", "locked-memory", "pcie-link",
               "pcie-acs", "gpudirect", "cpu-locality", "host-link-layer", "software-differs", "firmware-differs",
               "ports-differ", "limits-differ", "launch-start", "launch-reach", "launch-verbs", "other");
}

}  // namespace fabric_inspect::checks
