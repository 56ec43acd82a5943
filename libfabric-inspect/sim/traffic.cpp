#include "sim/traffic.hpp"

#include <algorithm>

namespace fabric_inspect::sim {

Traffic::Traffic(Subnet& subnet) : subnet_(subnet) {
  std::size_t ports = 0;
  for (const Node& node : subnet.truth().nodes) {
    first_load_.push_back(ports);
    ports += node.ports.back().number + 1U;
  }
  loads_.resize(ports);
}

double Traffic::capacity(PortRef ref) const {
  constexpr double left_by_flow_control = 0.97;
  const auto rate = subnet_.truth().port(ref).link.rate();
  return rate ? left_by_flow_control * data_bytes_per_second(*rate) : 0;
}

void Traffic::run(std::span<const Flow> flows) {
  std::ranges::fill(loads_, Load{});
  std::vector<std::vector<PortRef>> paths;
  for (const Flow& flow : flows) {
    const auto lid = subnet_.truth().port(flow.to).address.lid;
    paths.push_back(subnet_.routing().path(flow.from, lid.value_or(Lid{0})).value_or(std::vector<PortRef>{}));
    for (const PortRef exit : paths.back()) load(exit).wanted += flow.share * capacity(flow.from);
  }

  for (std::size_t i = 0; i < flows.size(); ++i) {
    if (paths[i].empty()) continue;
    const auto room = [&](PortRef exit) { return capacity(exit) / std::max(load(exit).wanted, capacity(exit)); };
    const auto narrowest = std::ranges::min_element(paths[i], {}, room);
    const double wanted = flows[i].share * capacity(flows[i].from);
    const double sent = wanted * room(*narrowest);
    for (auto exit = paths[i].begin(); exit != paths[i].end(); ++exit) {
      load(*exit).sent += sent;
      if (exit < narrowest) load(*exit).held_back += wanted - sent;
    }
  }
  set_meters();
}

void Traffic::set_meters() {
  const Fabric& fabric = subnet_.truth();
  const Instant now = subnet_.clock().now();
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    for (const Port& port : fabric.nodes[index].ports) {
      const PortRef here{index, port.number};
      const Load& out = load(here);
      PortCounters& counters = subnet_.counters(here);
      counters.set_rate(Counter::tx_data, out.sent / kBytesPerDataUnit, now);
      counters.set_rate(Counter::rx_data, port.peer ? load(*port.peer).sent / kBytesPerDataUnit : 0, now);
      if (out.held_back == 0 && counters.read(Counter::xmit_wait, now) == 0) continue;
      counters.set_rate(Counter::xmit_wait, std::clamp(capacity(here) - out.sent, 0.0, out.held_back) / (kTick + 1),
                        now);
    }
  }
}

}  // namespace fabric_inspect::sim
