#include "routing/turns.hpp"

#include <algorithm>
#include <array>

#include "base/parallel.hpp"
#include "routing/multicast.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::routing {

void TurnGraph::for_each_group_turn(Lid group, auto visit) const {
  for (const NodeIndex node : groups_.at(group)) {
    const std::span<const PortNumber> ports = multicast_ports(fabric_.nodes[node], group);
    for (const PortNumber exit : ports) {
      const std::optional<PortRef> far = ports.size() > 1 ? next_switch(fabric_, {node, exit}) : std::nullopt;
      if (!far) continue;
      for (const PortNumber onward : multicast_ports(fabric_.node(*far), group)) {
        if (onward != far->port && next_switch(fabric_, {far->node, onward}))
          visit(PortRef{node, exit}, ports, PortRef{far->node, onward});
      }
    }
  }
}

TurnGraph::TurnGraph(const Fabric& fabric)
    : fabric_(fabric), index_(fabric), groups_(multicast_groups(fabric)), edges_(index_.size()), known_(index_.size()) {
  add_routes(Traffic::hosts);
  for (const Lid group : groups()) {
    for_each_group_turn(group, [&](PortRef first, std::span<const PortNumber>, PortRef second) {
      add(first, second, {.traffic = Traffic::multicast, .lid = group});
    });
  }
}

void TurnGraph::add_switch_routes() { add_routes(Traffic::switches); }

void TurnGraph::add(PortRef first, PortRef second, const Flow& flow) {
  std::bitset<256>& known = known_[index_(first)];
  if (known[second.port]) return;
  known[second.port] = true;
  edges_[index_(first)].push_back({index_(second), flow});
}

std::vector<PortRef> TurnGraph::ends_of(Traffic traffic) const {
  return traffic == Traffic::hosts ? host_ports(fabric_) : addressed_ports(fabric_);
}

void TurnGraph::add_routes(Traffic traffic) {
  struct NewTurn {
    PortRef first, second;
    Flow flow;
  };
  const std::vector<PortRef> ends = ends_of(traffic);
  const auto find_turns = [&](Share share, std::vector<NewTurn>& turns) {
    std::vector<std::bitset<256>> known = known_;
    const auto take = [&](PortRef to, Lid lid, std::span<const RouteVisit> visits) {
      for (const RouteVisit& visit : visits) {
        if (!goes_on_twice(visit, visits)) continue;
        const PortRef first = visit.step.exit, second = visits[visit.next].step.exit;
        auto is_known = known[index_(first)][second.port];
        if (is_known) continue;
        is_known = true;
        turns.push_back({first, second, {.traffic = traffic, .lid = lid, .to = to}});
      }
    };
    sweep_all_routes(fabric_, ends, take, share);
  };
  std::array<std::vector<NewTurn>, 2> halves;
  run_side_by_side([&] { find_turns(Share::first_half, halves[0]); },
                   [&] { find_turns(Share::second_half, halves[1]); });
  for (const std::vector<NewTurn>& turns : halves) {
    for (const NewTurn& turn : turns) add(turn.first, turn.second, turn.flow);
  }
}

Cycles TurnGraph::cycles(Traffic most) const {
  Digraph graph(edges_.size());
  for (Vertex first = 0; first < edges_.size(); ++first) {
    for (const Edge& edge : edges_[first]) {
      if (edge.flow.traffic <= most) graph[first].push_back(edge.second);
    }
  }
  return Cycles(std::move(graph));
}

Flow TurnGraph::flow_through(Vertex first, Vertex second) const {
  Flow flow = std::ranges::find(edges_[first], second, &Edge::second)->flow;
  if (flow.traffic == Traffic::multicast) return flow;
  const auto is_it = [&](const Turn& turn) { return index_(turn.first) == first && index_(turn.second) == second; };
  std::vector<bool> is_tried(fabric_.nodes.size());
  for (const PortRef from : ends_of(flow.traffic)) {
    const NodeIndex start = *first_switch(fabric_, from);
    if (from == flow.to || is_tried[start]) continue;
    is_tried[start] = true;
    flow.from = from;
    if (std::ranges::any_of(turns_of(flow), is_it)) break;
  }
  return flow;
}

std::vector<Lid> TurnGraph::groups() const {
  std::vector<Lid> lids;
  lids.reserve(groups_.size());
  for (const auto& group : groups_) lids.push_back(group.first);
  return lids;
}

std::vector<Turn> TurnGraph::turns_of(const Flow& flow) const {
  std::vector<Turn> turns;
  if (flow.traffic == Traffic::multicast) {
    for_each_group_turn(flow.lid, [&](PortRef first, std::span<const PortNumber> entries, PortRef second) {
      for (const PortNumber entry : entries) {
        if (entry != first.port) turns.push_back({entry, first, second});
      }
    });
    return turns;
  }
  const std::vector<PortRef> hops = trace_route(fabric_, flow.from, flow.to, flow.lid).hops;
  for (std::size_t i = flow.from.port == 0 ? 0 : 1; i + 1 < hops.size(); ++i) {
    if (next_switch(fabric_, hops[i + 1]))
      turns.push_back({i == 0 ? PortNumber{0} : fabric_.port(hops[i - 1]).peer->port, hops[i], hops[i + 1]});
  }
  return turns;
}

}  // namespace fabric_inspect::routing
