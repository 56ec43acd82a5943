#include "traffic/congestion.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace fabric_inspect::traffic {
namespace {

/// Flow control and headers keep a full link a little below its data rate.
constexpr double kFullShare = 0.93;

struct Pressure {
  double stall = 0;
  double busy = 0;
  bool is_stalled() const { return stall >= kStalledShare; }
};

using Pressures = std::map<PortRef, Pressure>;

/// The port that most likely holds this one up.
std::optional<PortRef> next_downstream(const Fabric& fabric, const Pressures& pressures, PortRef from) {
  const PortRef entry = *fabric.port(from).peer;
  if (!pressures.at(from).is_stalled() || !fabric.node(entry).is_switch()) return std::nullopt;

  std::optional<PortRef> best;
  std::tuple<bool, bool, double> best_score;
  for (auto each = pressures.lower_bound({entry.node, 0}); each != pressures.end() && each->first.node == entry.node;
       ++each) {
    const auto& [exit, pressure] = *each;
    // What has come from another switch is mostly on its way down, to a host.
    const bool is_way_down = fabric.node(from).is_switch() && !fabric.node(*fabric.port(exit).peer).is_switch();
    const std::tuple score(is_way_down, pressure.is_stalled(), pressure.stall + pressure.busy);
    if (exit != entry && (!best || score > best_score)) std::tie(best, best_score) = std::tuple(exit, score);
  }
  return best;
}

PortRef root_of(const Fabric& fabric, const Pressures& pressures, PortRef victim, std::map<PortRef, PortRef>& roots) {
  constexpr std::size_t longest_route = 64;
  std::vector<PortRef> trail{victim};
  while (!roots.contains(trail.back())) {
    const auto next = next_downstream(fabric, pressures, trail.back());
    const bool is_loop = next && (std::ranges::count(trail, *next) > 0 || trail.size() == longest_route);
    if (!next || is_loop) break;
    trail.push_back(*next);
  }
  const PortRef root = roots.try_emplace(trail.back(), trail.back()).first->second;
  for (const PortRef passed : trail) roots[passed] = root;
  return root;
}

}  // namespace

double stall_rank(const PortLoad& load, const LinkEnd& link) {
  constexpr double fewest_bytes_a_tick = 8;
  if (load.stalled_share) return *load.stalled_share;
  return utilisation(load.wait_ticks_per_second.value_or(0) * fewest_bytes_a_tick, link).value_or(0);
}

std::vector<CongestionTree> find_congestion(const Fabric& fabric, const std::function<PortLoad(PortRef)>& load_of,
                                            const std::function<bool(PortRef)>& was_asked) {
  Pressures pressures;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    for (const Port& port : fabric.nodes[index].ports) {
      if (!port.peer) continue;
      const PortLoad load = load_of({index, port.number});
      const Pressure pressure{stall_rank(load, port.link),
                              utilisation(load.tx_bytes_per_second, port.link).value_or(0)};
      if (pressure.is_stalled() || pressure.busy >= kFullShare)
        pressures.emplace_hint(pressures.end(), PortRef{index, port.number}, pressure);
    }
  }

  std::map<PortRef, PortRef> roots;
  std::map<PortRef, CongestionTree> by_root;
  for (const auto& [port, pressure] : pressures) {
    if (!pressure.is_stalled()) continue;
    const PortRef root = root_of(fabric, pressures, port, roots);
    CongestionTree& tree = by_root.try_emplace(root, CongestionTree{root}).first->second;
    tree.worst_stall = std::max(tree.worst_stall, pressure.stall);
    if (port != root) tree.victims.push_back(port);
  }

  std::vector<CongestionTree> trees;
  for (auto& [root, tree] : by_root) {
    const NodeIndex next = fabric.port(root).peer->node;
    const auto is_hidden = [&](const Port& port) { return port.peer && !was_asked({next, port.number}); };
    if (!pressures.at(root).is_stalled()) {
      tree.kind = Bottleneck::full_link;
    } else if (!fabric.nodes[next].is_switch()) {
      tree.kind = Bottleneck::slow_receiver;
    } else if (std::ranges::any_of(fabric.nodes[next].ports, is_hidden)) {
      tree.kind = Bottleneck::beyond_selection;
    }
    std::ranges::stable_sort(tree.victims, std::greater{}, [&](PortRef victim) { return pressures.at(victim).stall; });
    trees.push_back(std::move(tree));
  }
  std::ranges::stable_sort(trees, std::greater{}, &CongestionTree::worst_stall);
  return trees;
}

}  // namespace fabric_inspect::traffic
