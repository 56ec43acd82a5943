#include "topology/switch_graph.hpp"

#include <algorithm>

namespace fabric_inspect::topology {

SwitchGraph switch_graph(const Fabric& fabric) {
  SwitchGraph graph(fabric.nodes.size());
  for (NodeIndex index = 0; index < graph.size(); ++index) {
    if (!fabric.nodes[index].is_switch()) continue;
    std::vector<NodeIndex>& neighbours = graph[index];
    for (const Port& port : fabric.nodes[index].ports) {
      if (port.peer && port.peer->node != index && fabric.node(*port.peer).is_switch() &&
          fabric.has_cable({index, port.number})) {
        neighbours.push_back(port.peer->node);
      }
    }
    std::ranges::sort(neighbours);
    neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
  }
  return graph;
}

std::vector<NodeIndex> spread_from(const SwitchGraph& graph, std::vector<NodeIndex> starts,
                                   std::vector<unsigned>& level) {
  std::vector<NodeIndex> reached = std::move(starts);
  for (const NodeIndex start : reached) level[start] = 1;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const NodeIndex here = reached[next];
    for (const NodeIndex neighbour : graph[here]) {
      if (level[neighbour] != 0) continue;
      level[neighbour] = level[here] + 1;
      reached.push_back(neighbour);
    }
  }
  return reached;
}

}  // namespace fabric_inspect::topology
