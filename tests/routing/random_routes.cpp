#include "routing/random_routes.hpp"

#include <array>

#include "routing/route_sweep.hpp"
#include "support/direct_networks.hpp"

namespace fabric_inspect::test {

Fabric randomly_routed(Dice& dice) {
  const unsigned switches = dice.between(4, 9);
  SwitchCables cables;
  for (unsigned i = 1; i < switches; ++i) cables.emplace_back(dice.between(0, i - 1), i);
  for (unsigned more = dice.between(1, 7); more > 0; --more) {
    const unsigned a = dice.between(0, switches - 2);
    cables.emplace_back(a, dice.between(a + 1, switches - 1));
  }
  std::vector<unsigned> hosts(switches, 1);
  for (unsigned i = 1; i < switches; ++i) hosts[i] = dice.between(0, 2);
  Fabric fabric = cluster_of(cables, [&](unsigned i) { return hosts[i]; });

  std::vector<std::array<PortNumber, ForwardingTable::kBlockSize>> blocks(switches);
  for (auto& block : blocks) block.fill(ForwardingTable::kNoRoute);
  for (const PortRef to : routing::host_ports(fabric)) {
    std::vector<PortRef> frontier{*fabric.port(to).peer};
    while (!frontier.empty()) {
      std::swap(dice.pick(frontier), frontier.back());
      const PortRef exit = frontier.back();
      frontier.pop_back();
      PortNumber& entry = blocks[exit.node][raw(*fabric.port(to).address->lid)];
      if (entry != ForwardingTable::kNoRoute) continue;
      entry = exit.port;
      for (const Port& port : fabric.node(exit).ports) {
        if (port.peer && fabric.node(*port.peer).is_switch()) frontier.push_back(*port.peer);
      }
    }
  }
  for (unsigned i = 0; i < switches; ++i) {
    ForwardingTable table(ForwardingTable::kBlockSize - 1);
    table.set_block(0, blocks[i]);
    fabric.nodes[i].routes = table;
  }
  return fabric;
}

}  // namespace fabric_inspect::test
