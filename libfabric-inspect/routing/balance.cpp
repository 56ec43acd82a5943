#include "routing/balance.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "routing/multicast.hpp"
#include "routing/port_index.hpp"
#include "routing/route_sweep.hpp"
#include "topology/switch_graph.hpp"

namespace fabric_inspect::routing {

namespace {

/// Two threads' takers share no cache line.
class alignas(64) CensusTaker {
 public:
  explicit CensusTaker(const Fabric& fabric)
      : fabric_(fabric),
        graph_(topology::switch_graph(fabric)),
        index_(fabric),
        loads_(index_.size()),
        level_(graph_.size()) {}

  void add(PortRef to, std::span<const RouteVisit> visits) {
    measure_from(*first_switch(fabric_, to));
    for (const RouteVisit& visit : visits) {
      const auto [exit, end] = visit.step;
      census_.routes += visit.starting;
      if (end && end != RouteEnd::arrived && visit.next == RouteVisit::kLast)
        (is_broken(*end) ? census_.broken : census_.untraced) += visit.senders;
      if (!end && visit.next == RouteVisit::kLast) census_.broken += visit.senders;  // it closes a loop
      if (!end) {
        ++loads_[index_(exit)].destinations;
        loads_[index_(exit)].routes += visit.senders;
      }
      if (visit.links == 0) continue;
      // A route may arrive by another plane than the port's own.
      const unsigned fewest = level_[exit.node] == 0 ? visit.links : std::min(level_[exit.node], visit.links);
      if (lengths_.size() < visit.links + 2) lengths_.resize(visit.links + 2);
      lengths_[visit.links + 1].routes += visit.starting;
      lengths_[fewest + 1].shortest += visit.starting;
      if (fewest < visit.links && level_[visits[visit.next].step.exit.node] >= level_[exit.node])
        add_detour({exit.node, 1, visit.senders, exit, to, visit.links, fewest});
    }
  }

  /// Of the destinations that come after its own.
  void add(const CensusTaker& later) {
    census_.routes += later.census_.routes;
    census_.broken += later.census_.broken;
    census_.untraced += later.census_.untraced;
    for (std::size_t port = 0; port < loads_.size(); ++port) {
      loads_[port].destinations += later.loads_[port].destinations;
      loads_[port].routes += later.loads_[port].routes;
    }
    lengths_.resize(std::max(lengths_.size(), later.lengths_.size()));
    for (std::size_t links = 0; links < later.lengths_.size(); ++links) {
      lengths_[links].routes += later.lengths_[links].routes;
      lengths_[links].shortest += later.lengths_[links].shortest;
    }
    for (const auto& each : later.detours_) add_detour(each.second);
  }

  RouteCensus finish(const topology::Tiers& tiers) && {
    for (unsigned links = 0; links < lengths_.size(); ++links) {
      if (lengths_[links].routes + lengths_[links].shortest > 0) census_.lengths[links] = lengths_[links];
    }
    for (const auto& each : detours_) census_.detours.push_back(each.second);
    std::map<std::pair<unsigned, Direction>, std::vector<PortLoad>> classes;
    for (NodeIndex node = 0; node < graph_.size(); ++node) {
      for (const Port& port : fabric_.nodes[node].ports) {
        const PortRef exit{node, port.number};
        if (graph_[node].empty() || !next_switch(fabric_, exit) || !fabric_.has_cable(exit)) continue;
        const unsigned here = tiers.of[node], there = tiers.of[port.peer->node];
        const Direction direction = here == there ? Direction::level : here < there ? Direction::up : Direction::down;
        classes[{here, direction}].emplace_back(loads_[index_(exit)]).port = exit;
      }
    }
    for (auto& [key, ports] : classes) census_.classes.push_back({key.first, key.second, std::move(ports)});
    return std::move(census_);
  }

 private:
  void measure_from(NodeIndex last) {
    if (!reached_.empty() && reached_.front() == last) return;
    for (const NodeIndex node : reached_) level_[node] = 0;
    reached_ = topology::spread_from(graph_, {last}, level_);
  }

  void add_detour(Detour more) {
    Detour& detour = detours_[more.at];
    more.destinations = detour.destinations += more.destinations;
    more.routes = detour.routes += more.routes;
    if (more.links - more.fewest_links > detour.links - detour.fewest_links) detour = more;
  }

  const Fabric& fabric_;
  topology::SwitchGraph graph_;
  PortIndex index_;
  std::vector<PortLoad> loads_;
  std::vector<unsigned> level_;  // the fewest links to the present destination
  std::vector<NodeIndex> reached_;
  std::vector<RouteCensus::Length> lengths_;
  std::map<NodeIndex, Detour> detours_;
  RouteCensus census_;
};

/// A table cannot split a destination, so small numbers differ by chance.
bool is_far_more(std::uint64_t figure, std::uint64_t usual) { return figure > 2 * usual && figure >= usual + 4; }

/// Of the ports that carry anything. Even in a perfect tree minhop leaves many idle above the leaves.
PortLoad median_load(std::vector<PortLoad> ports) {
  std::erase_if(ports, [](const PortLoad& load) { return load.destinations == 0; });
  if (ports.empty()) return {};
  const auto median = [&](auto member) {
    const auto middle = ports.begin() + static_cast<long>(ports.size() / 2);
    std::ranges::nth_element(ports, middle, {}, member);
    return (*middle).*member;
  };
  return {.destinations = median(&PortLoad::destinations), .routes = median(&PortLoad::routes)};
}

}  // namespace

RouteCensus take_census(const Fabric& fabric, const topology::Tiers& tiers, std::span<const PortRef> ends) {
  const auto take = [&](Share share, CensusTaker& taker) {
    sweep_all_routes(
        fabric, ends, [&](PortRef to, Lid, std::span<const RouteVisit> visits) { taker.add(to, visits); }, share);
  };
  CensusTaker first(fabric), second = first;
  run_side_by_side([&] { take(Share::first_half, first); }, [&] { take(Share::second_half, second); });
  first.add(second);
  return std::move(first).finish(tiers);
}

std::vector<Overload> find_overloads(const RouteCensus& census, const topology::Tiers& tiers) {
  std::vector<Overload> overloads;
  if (!tiers.is_tree || census.untraced > 0) return overloads;
  for (const PortClass& each : census.classes) {
    if (each.direction == Direction::level) continue;
    const PortLoad usual = median_load(each.ports);
    std::map<NodeIndex, std::pair<std::size_t, std::size_t>> uplinks;  // of a leaf: ports and destinations
    for (const PortLoad& load : each.ports) {
      ++uplinks[load.port.node].first;
      uplinks[load.port.node].second += load.destinations;
    }
    for (const PortLoad& load : each.ports) {
      const auto [ports, destinations] = uplinks[load.port.node];
      const std::size_t share = (destinations + ports - 1) / ports;
      // A leaf with few hosts has few uplinks by design: these carry many destinations, but not many routes.
      if (is_far_more(load.destinations, usual.destinations) && is_far_more(load.routes, usual.routes)) {
        overloads.push_back({load, &each, usual.destinations});
      } else if (each.tier == 1 && is_far_more(load.destinations, share)) {
        overloads.push_back({load, &each, share, true});
      }
    }
  }
  return overloads;
}

}  // namespace fabric_inspect::routing
