#include "routing/route_trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/naming.hpp"
#include "model/routes.hpp"
#include "topology/switch_graph.hpp"

namespace fabric_inspect::routing {
namespace {

RouteStep cross_link(const Fabric& fabric, PortRef exit, PortRef to) {
  const Port* port = fabric.node(exit).find_port(exit.port);
  if (port == nullptr) {
    // A saved part of a fabric lacks ports that the switch does have.
    const bool exists = exit.port <= fabric.node(exit).port_count.value_or(ForwardingTable::kNoRoute);
    return {exit, exists ? RouteEnd::link_unexplored : RouteEnd::port_down};
  }
  if (!port->peer) return {exit, port->is_unexplored() ? RouteEnd::link_unexplored : RouteEnd::port_down};
  if (port->link->state.value_or(PortState::active) != PortState::active) return {exit, RouteEnd::port_not_active};
  if (fabric.node(*port->peer).is_switch()) return {exit, std::nullopt};
  if (*port->peer == to) return {exit, RouteEnd::arrived};
  // The planes of one adapter port share its LID.
  const auto& guid = fabric.port(*port->peer).address->port_guid;
  const bool is_another_plane = port->peer->node == to.node && guid && guid == fabric.port(to).address->port_guid;
  return {exit, is_another_plane ? RouteEnd::arrived : RouteEnd::wrong_node};
}

}  // namespace

RouteStep forward(const Fabric& fabric, NodeIndex at_switch, PortRef to, Lid lid) {
  const PortRef inside{at_switch, 0};
  if (at_switch == to.node) return {inside, RouteEnd::arrived};
  const auto& table = fabric.nodes[at_switch].routes;
  const std::optional<PortNumber> exit = table ? table->exit_for(lid) : std::nullopt;
  if (!exit) return {inside, RouteEnd::table_unread};
  if (*exit == ForwardingTable::kNoRoute) return {inside, RouteEnd::no_entry};
  if (*exit == 0) return {inside, RouteEnd::wrong_node};
  return cross_link(fabric, {at_switch, *exit}, to);
}

LftPath trace_route(const Fabric& fabric, PortRef from, PortRef to, std::optional<Lid> lid) {
  LftPath route{.from = from, .to = to, .lid = lid, .stop = to};
  if (!lid) route.lid = to.port == 0 ? fabric.node(to).lid() : fabric.port(to).address->lid;
  if (from == to) return route;
  if (!route.lid) {
    route.end = RouteEnd::no_lid;
    return route;
  }
  RouteStep step = from.port == 0 ? forward(fabric, from.node, to, *route.lid) : cross_link(fabric, from, to);
  while (true) {
    if (step.exit.port != 0) route.hops.push_back(step.exit);
    if (step.end) break;
    const NodeIndex next = fabric.port(step.exit).peer->node;
    if (std::ranges::find(route.hops, next, &PortRef::node) != route.hops.end()) break;
    step = forward(fabric, next, to, *route.lid);
  }
  route.end = step.end.value_or(RouteEnd::loop);
  route.stop = step.exit;
  return route;
}

std::vector<unsigned> count_alternatives(const Fabric& fabric, const LftPath& route) {
  std::vector<unsigned> counts(route.hops.size());
  const std::optional<PortRef> last = route.to.port == 0 ? route.to : fabric.port(route.to).peer;
  if (!last || !fabric.node(*last).is_switch()) return counts;
  std::vector<unsigned> level(fabric.nodes.size());
  topology::spread_from(topology::switch_graph(fabric), {last->node}, level);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const PortRef hop = route.hops[i];
    if (level[hop.node] < 2) continue;
    for (const Port& port : fabric.node(hop).ports) {
      if (port.number != hop.port && port.peer && level[port.peer->node] == level[hop.node] - 1) ++counts[i];
    }
  }
  return counts;
}

std::string describe_stop(const Fabric& fabric, RouteEnd end, PortRef stop) {
  const std::string node = distinct_label(fabric.node(stop));
  const Port* port = fabric.node(stop).find_port(stop.port);
  const std::string peer = port != nullptr && port->peer ? fabric.label(*port->peer) : "";
  switch (end) {
    case RouteEnd::arrived: return "arrives";
    case RouteEnd::no_entry: return node + " has no route";
    case RouteEnd::port_down: return fabric.label(stop) + (port != nullptr ? " is down" : " does not exist");
    case RouteEnd::port_not_active: return fmt::format("{} <-> {} is not active", fabric.label(stop), peer);
    case RouteEnd::wrong_node:
      return peer.empty() ? node + " takes the packets for its own"
                          : fmt::format("{} leads to the wrong node, {}", fabric.label(stop), peer);
    case RouteEnd::loop: return fmt::format("{} -> {} is part of a loop", fabric.label(stop), peer);
    case RouteEnd::no_lid: return node + " has no LID";
    case RouteEnd::table_unread: return fmt::format("the forwarding table of {} is unknown", node);
    case RouteEnd::link_unexplored: return fmt::format("what lies behind {} was not seen", fabric.label(stop));
  }
  return {};
}

}  // namespace fabric_inspect::routing
