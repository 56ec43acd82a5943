#include "support/physical_rig.hpp"

#include <fmt/format.h>

#include "sim/builder.hpp"
#include "support/fabric_builder.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::test {

Fabric ndr_pod() {
  sim::Builder builder;
  std::vector<NodeIndex> switches;
  for (const char* name : {"leaf1", "leaf2", "spine"}) {
    switches.push_back(builder.add(sim::kQuantum2, name));
    builder.add_aggregation_node(switches.back());
  }
  std::vector<NodeIndex> hosts;
  for (unsigned host = 0; host < 8; ++host) {
    hosts.push_back(builder.add(sim::kConnectX7, fmt::format("gpu{}", host + 1)));
    builder.cable(hosts.back(), switches[host / 4]);
  }
  for (const char* name : {"store1", "store2"}) builder.cable(builder.add(sim::kConnectX6, name), switches[0]);
  for (PortNumber uplink = 0; uplink < 4; ++uplink) {
    builder.cable(PortRef{switches[uplink / 2], static_cast<PortNumber>(33 + uplink % 2)},
                  PortRef{switches[2], static_cast<PortNumber>(uplink + 1)});
  }
  builder.add_manager({hosts[0], 1}, ManagerState::master, 15);
  return builder.finish({hosts[0], 1});
}

PortRef PhysicalRig::at(std::string_view node, PortNumber port) const { return {index_of(subnet.truth(), node), port}; }

const Fabric& PhysicalRig::read(const std::function<void()>& after_the_walk) {
  seen = walk();
  after_the_walk();
  survey::survey_readings(scheduler, seen, readings_of_option(kPhysicalOption), survey::whole_fabric(seen));
  return seen;
}

const Reading<Gauges>& PhysicalRig::reading(ReadingKind kind, std::string_view node, PortNumber port) const {
  const PortRef place{index_of(seen, node), port};
  return (port == 0 ? seen.node(place).gauges : seen.port(place).gauges)[kind];
}

}  // namespace fabric_inspect::test
