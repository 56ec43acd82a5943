#include "checks/fabric/rails.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace fabric_inspect::checks {

std::vector<std::string> RailedHost::rail_names() const {
  std::vector<std::string> names;
  names.reserve(rails.size());
  for (const auto& [rail_name, rail] : rails) names.push_back(rail_name);
  return names;
}

std::set<NodeIndex> RailedHost::leaves() const {
  std::set<NodeIndex> switches;
  for (const auto& [rail_name, rail] : rails) switches.insert(rail.leaf.node);
  return switches;
}

HostMap::HostMap(const Fabric& fabric) {
  std::map<std::string_view, std::size_t> numbers;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    const auto host = node.host();
    if (!host) continue;
    const std::size_t number = numbers.try_emplace(*host, hosts.size()).first->second;
    if (number == hosts.size()) hosts.push_back({std::string(*host)});
    const std::string device(trim(node.label().substr(host->size())));
    for (const Port& port : node.ports) {
      if (!port.peer || !fabric.node(*port.peer).is_switch()) continue;
      const std::string name = port.number == 1 ? device : fmt::format("{} port {}", device, port.number);
      hosts[number].rails.emplace(name, Rail{{index, port.number}, *port.peer});
      on_leaf[port.peer->node].insert(number);
    }
  }
}

std::vector<std::size_t> HostMap::neighbours(std::size_t host, std::size_t shared_leaves) const {
  std::map<std::size_t, std::size_t> shared;
  for (const NodeIndex leaf : hosts[host].leaves()) {
    for (const std::size_t other : on_leaf.at(leaf)) ++shared[other];
  }
  std::vector<std::size_t> others;
  for (const auto& [other, count] : shared) {
    if (other != host && count >= shared_leaves) others.push_back(other);
  }
  return others;
}

}  // namespace fabric_inspect::checks
