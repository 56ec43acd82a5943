#include "survey/walk/directed_routes.hpp"

#include <algorithm>
#include <queue>

namespace fabric_inspect::survey {

DirectedRoutes::DirectedRoutes(const Fabric& fabric, const Hints& hints) : steps_(fabric.nodes.size()) {
  if (!fabric.origin) return;
  using Entry = std::pair<std::uint64_t, NodeIndex>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> nearest;
  steps_[fabric.origin->node].cost = 0;
  nearest.emplace(0, fabric.origin->node);

  while (!nearest.empty()) {
    const auto [cost, index] = nearest.top();
    nearest.pop();
    if (cost > steps_[index].cost) continue;
    const Node& node = fabric.nodes[index];
    for (const Port& port : node.ports) {
      const PortRef exit{index, port.number};
      const auto likely = port.peer ? hints.likely_peers.end() : hints.likely_peers.find(exit);
      const auto peer = likely == hints.likely_peers.end() ? port.peer : likely->second;
      if (!peer || (!node.is_switch() && exit != fabric.origin)) continue;

      const auto failed = hints.failures.find(exit);
      const std::uint64_t total =
          cost + 1 + (failed == hints.failures.end() ? 0 : failed->second * mad::DirectedRoute::kMostHops);
      if (total >= steps_[peer->node].cost) continue;
      steps_[peer->node] = {exit, total};
      if (fabric.node(*peer).is_switch()) nearest.emplace(total, peer->node);
    }
  }
}

std::optional<mad::DirectedRoute> DirectedRoutes::to(NodeIndex node) const {
  if (steps_[node].cost == UINT64_MAX) return std::nullopt;
  std::optional route = mad::DirectedRoute{};
  for (const PortRef exit : exits_to(node)) route = route ? route->through(exit.port) : std::nullopt;
  return route;
}

std::optional<mad::DirectedRoute> DirectedRoutes::to(const Fabric& fabric, PortRef port) const {
  if (fabric.node(port).is_switch() || port == fabric.origin) return to(port.node);
  const auto peer = fabric.port(port).peer;
  const auto route = peer ? to(peer->node) : std::nullopt;
  return route ? route->through(peer->port) : std::nullopt;
}

std::vector<PortRef> DirectedRoutes::exits_to(NodeIndex node) const {
  std::vector<PortRef> exits;
  for (auto from = steps_[node].from; from; from = steps_[from->node].from) exits.push_back(*from);
  std::ranges::reverse(exits);
  return exits;
}

}  // namespace fabric_inspect::survey
