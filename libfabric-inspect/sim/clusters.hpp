// Ready-made fabrics, for --demo.
#pragma once

#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::sim {

/// 32 GPU hosts on eight rails and 40 storage hosts, with what a real cluster gathers in a year:
///
///   gpu07 mlx5_3      runs at 2xNDR
///   gpu19             has rails 4 and 5 swapped
///   gpu28             has older firmware, and so has rail6
///   store37 to 40     are OEM boards
///   rail5             has lost an uplink
///   spine1            is managed, and runs the standby subnet manager
///   one storage host  was never named
///
/// Only --physical shows these:
///
///   gpu23 mlx5_6      has a dirty connector
///   rail3 port 41     is losing margin, with no symbol error yet
///   spine4            has a hot module in ports 9 and 10
///   storage2          has a failed fan
struct DemoCluster {
  Fabric fabric;
  std::vector<std::vector<PortRef>> gpu_hosts;  // by host and rail
  std::vector<PortRef> storage_hosts;
  PortRef dead_uplink;
  PortRef bad_cable;        // the end that takes errors
  PortRef flapping_link;    // between two switches
  PortRef dirty_connector;  // the end that gets little light
  PortRef thin_margin;
  PortRef hot_module;
  NodeIndex failed_fan = 0;
};

DemoCluster demo_cluster();

inline constexpr unsigned kMostFatTreeHosts = 40'000;

/// A healthy fat tree of single-port hosts, in as few tiers as they need. Host N has index N - 1.
Fabric fat_tree(unsigned hosts);

}  // namespace fabric_inspect::sim
