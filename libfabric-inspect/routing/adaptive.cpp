#include "routing/adaptive.hpp"

#include "routing/multicast.hpp"
#include "routing/route_sweep.hpp"
#include "topology/switch_graph.hpp"

namespace fabric_inspect::routing {

Adaptivity adaptivity_of(const Fabric& fabric) {
  Adaptivity most = Adaptivity::off;
  bool have_all_said = true;
  for (const Node& node : fabric.nodes) {
    if (!node.adaptive_routing) {
      have_all_said = have_all_said && !node.is_switch();
    } else if (node.adaptive_routing->has_private_tables) {
      return Adaptivity::private_tables;
    } else if (node.adaptive_routing->is_on) {
      most = Adaptivity::on;
    }
  }
  return most == Adaptivity::off && !have_all_said ? Adaptivity::unknown : most;
}

std::vector<PortRef> shortest_path_exits(const Fabric& fabric, PortRef from, PortRef to) {
  const std::optional<NodeIndex> first = first_switch(fabric, from), last = first_switch(fabric, to);
  if (!first || !last) return {};
  std::vector<unsigned> level(fabric.nodes.size());
  topology::SwitchGraph graph(fabric.nodes.size());
  for (const Link link : fabric.links()) {
    if (!next_switch(fabric, link.a) || !next_switch(fabric, link.b)) continue;
    graph[link.a.node].push_back(link.b.node);
    graph[link.b.node].push_back(link.a.node);
  }
  topology::spread_from(graph, {*last}, level);

  std::vector<PortRef> exits;
  std::vector<NodeIndex> reached{*first};
  std::vector<bool> is_reached(fabric.nodes.size());
  for (std::size_t next = 0; next < reached.size() && level[reached[next]] > 1; ++next) {
    const NodeIndex here = reached[next];
    for (const Port& port : fabric.nodes[here].ports) {
      if (!next_switch(fabric, {here, port.number}) || level[port.peer->node] != level[here] - 1) continue;
      exits.push_back({here, port.number});
      if (!is_reached[port.peer->node]) reached.push_back(port.peer->node);
      is_reached[port.peer->node] = true;
    }
  }
  return exits;
}

}  // namespace fabric_inspect::routing
