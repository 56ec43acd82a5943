// Switches that share most of their neighbours form a group, and groups with a leaf's share of hosts are leaves. The
// others are stacked by their distance from those, and a branch that joins no leaves is folded back down.
#include "topology/tiers.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "topology/switch_graph.hpp"

namespace fabric_inspect::topology {
namespace {

/// Each switch's group, named by one member. They share two thirds of all their neighbours, at least through others.
std::vector<NodeIndex> find_groups(const SwitchGraph& graph) {
  std::vector<NodeIndex> group(graph.size());
  std::iota(group.begin(), group.end(), 0);
  const auto head = [&](NodeIndex node) {
    while (group[node] != node) node = group[node] = group[group[node]];
    return node;
  };
  std::vector<unsigned> shared(graph.size());
  std::vector<NodeIndex> met;
  for (NodeIndex node = 0; node < graph.size(); ++node) {
    met.clear();
    for (const NodeIndex neighbour : graph[node]) {
      for (const NodeIndex other : graph[neighbour]) {
        if (other >= node) break;
        if (shared[other]++ == 0) met.push_back(other);
      }
    }
    for (const NodeIndex other : met) {
      const std::size_t both = std::exchange(shared[other], 0);
      if (3 * both >= 2 * (graph[node].size() + graph[other].size() - both)) group[head(node)] = head(other);
    }
  }
  for (NodeIndex node = 0; node < graph.size(); ++node) group[node] = head(node);
  return group;
}

class TierFinder {
 public:
  explicit TierFinder(const Fabric& fabric)
      : graph_(switch_graph(fabric)), group_(find_groups(graph_)), own_(graph_.size()), of_group_(graph_.size()) {
    for (NodeIndex node = 0; node < graph_.size(); ++node) {
      if (fabric.nodes[node].is_switch()) count_cables(fabric, node);
    }
  }

  Tiers find() const {
    Tiers tiers{.of = std::vector<unsigned>(graph_.size())};
    std::vector<unsigned> seen(graph_.size());
    std::vector<NodeIndex> leaves;
    for (NodeIndex node = 0; node < graph_.size(); ++node) {
      if (own_[node].switches == 0 || seen[node] != 0) continue;
      const std::vector<NodeIndex> island = spread_from(graph_, {node}, seen);
      if (const std::vector<NodeIndex> in_groups = leaves_of_dragonfly_plus(island, seen); !in_groups.empty()) {
        leaves.insert(leaves.end(), in_groups.begin(), in_groups.end());
        tiers.has_global_links = true;
      } else if (is_direct_network(island, seen)) {
        leaves.insert(leaves.end(), island.begin(), island.end());
        tiers.is_tree = false;
      } else {
        add_plain_leaves(island, leaves);
      }
    }
    fold(spread_from(graph_, std::move(leaves), tiers.of), tiers.of);
    for (const unsigned tier : tiers.of) tiers.height = std::max(tiers.height, tier);
    return tiers;
  }

 private:
  struct Cables {
    std::size_t switches = 0;  // that these counts cover
    std::size_t to_hosts = 0;
    std::size_t to_switches = 0;
    double hosts_each() const { return static_cast<double>(to_hosts) / static_cast<double>(switches); }
  };

  /// Leaves, numbered modulo a size that only the largest fabrics approach.
  using LeafSet = std::bitset<4096>;

  void count_cables(const Fabric& fabric, NodeIndex node) {
    for (Cables* cables : {&own_[node], &of_group_[group_[node]]}) {
      ++cables->switches;
      for (const Port& port : fabric.nodes[node].ports) {
        if (!port.peer || port.peer->node == node || !fabric.has_cable({node, port.number})) continue;
        ++(fabric.node(*port.peer).is_switch() ? cables->to_switches : cables->to_hosts);
      }
    }
  }

  const Cables& of_group(NodeIndex node) const { return of_group_[group_[node]]; }

  /// Among few neighbours, two thirds are shared by chance.
  bool has_exact_twin(NodeIndex node) const {
    return std::ranges::any_of(graph_[graph_[node].front()],
                               [&](NodeIndex other) { return other != node && graph_[other] == graph_[node]; });
  }

  /// By the cables between switches alone. In a fat tree many switches have the same neighbours as another, and cables
  /// join two sides of unlike size, the odd tiers and the even. `hops` are counted from any one switch.
  bool is_direct_network(const std::vector<NodeIndex>& island, const std::vector<unsigned>& hops) const {
    std::size_t ends = 0;
    std::size_t ends_within_a_side = 0;
    std::size_t odd = 0;
    std::size_t with_twin = 0;
    for (const NodeIndex node : island) {
      const std::vector<NodeIndex>& neighbours = graph_[node];
      ends += neighbours.size();
      odd += hops[node] % 2;
      std::size_t of_own_group = 0;
      for (const NodeIndex other : neighbours) {
        ends_within_a_side += hops[other] == hops[node] ? 1U : 0U;
        of_own_group += group_[other] == group_[node] ? 1U : 0U;
      }
      with_twin += of_group(node).switches > 1 && 2 * of_own_group < neighbours.size() &&
                           (neighbours.size() > 3 || has_exact_twin(node))
                       ? 1U
                       : 0U;
    }
    const bool has_cycle = ends / 2 >= island.size();
    if (island.size() < 4 || !has_cycle || 3 * with_twin >= island.size()) return false;
    const std::size_t larger_side = std::max(odd, island.size() - odd);
    return 8 * ends_within_a_side >= ends || 20 * (larger_side - 1) <= 11 * island.size();
  }

  /// Empty for any other fabric. The leaves of a group have the very same spines, but for a missing cable. Spines have
  /// neighbours of their own, and their global links close cycles of odd length, which no tree has.
  std::vector<NodeIndex> leaves_of_dragonfly_plus(const std::vector<NodeIndex>& island,
                                                  const std::vector<unsigned>& hops) const {
    const auto closes_odd_cycle = [&](NodeIndex node) {
      return std::ranges::count(graph_[node], hops[node], [&](NodeIndex other) { return hops[other]; }) > 0;
    };
    if (8 * std::ranges::count_if(island, closes_odd_cycle) < std::ssize(island) / 2) return {};
    std::map<std::vector<NodeIndex>, unsigned> spines_of_groups;
    for (const NodeIndex node : island) ++spines_of_groups[graph_[node]];
    std::erase_if(spines_of_groups, [](const auto& each) { return each.second < 2 || each.first.size() < 2; });
    std::set<NodeIndex> spines;
    for (const auto& [neighbours, leaves] : spines_of_groups) spines.insert(neighbours.begin(), neighbours.end());

    const auto is_spine = [&](NodeIndex node) { return spines.contains(node); };
    const auto has_global_link = [&](NodeIndex spine) { return std::ranges::any_of(graph_[spine], is_spine); };
    if (spines_of_groups.size() < 3 || 2 * std::ranges::count_if(spines, has_global_link) <= std::ssize(spines))
      return {};
    std::vector<NodeIndex> leaves;
    std::ranges::remove_copy_if(island, std::back_inserter(leaves), is_spine);
    const auto is_below_spines = [&](NodeIndex leaf) { return std::ranges::all_of(graph_[leaf], is_spine); };
    return std::ranges::all_of(leaves, is_below_spines) ? leaves : std::vector<NodeIndex>{};
  }

  /// How many hosts share a switch with the median host.
  double usual_hosts_each(std::vector<NodeIndex> island) const {
    std::ranges::sort(island, {}, [&](NodeIndex node) { return of_group(node).hosts_each(); });
    std::size_t all = 0;
    for (const NodeIndex node : island) all += own_[node].to_hosts;
    std::size_t passed = 0;
    return of_group(*std::ranges::find_if(island,
                                          [&](NodeIndex node) { return 2 * (passed += own_[node].to_hosts) >= all; }))
        .hosts_each();
  }

  bool has_hosts_of_a_leaf(NodeIndex node, double usual) const {
    const Cables& cables = of_group(node);
    if (cables.to_hosts > cables.to_switches) return true;
    const auto has_far_more = [&](NodeIndex other) {
      return of_group(other).to_hosts > 2 * cables.to_hosts && of_group(other).hosts_each() > cables.hosts_each();
    };
    return 2 * cables.hosts_each() > usual && std::ranges::count_if(graph_[node], has_far_more) < 2;
  }

  /// Those of connected switches that are certainly leaves, and at least one.
  void add_plain_leaves(const std::vector<NodeIndex>& island, std::vector<NodeIndex>& leaves) const {
    const double usual = usual_hosts_each(island);
    const std::size_t before = leaves.size();
    for (const NodeIndex node : island) {
      // Cores over one large pod and one small are in a group with the large one's leaves, but have spines that those
      // lack.
      const auto serves_group_with_hosts = [&](NodeIndex above) {
        return std::ranges::any_of(
            graph_[above], [&](NodeIndex other) { return group_[other] == group_[node] && own_[other].to_hosts > 0; });
      };
      if (has_hosts_of_a_leaf(node, usual) && std::ranges::all_of(graph_[node], serves_group_with_hosts)) {
        leaves.push_back(node);
      }
    }
    if (leaves.size() > before) return;
    // Without hosts, leaves have the emptiest ports.
    const NodeIndex emptiest = std::ranges::min(
        island, {}, [&](NodeIndex node) { return std::pair(own_[node].to_switches, graph_[node].size()); });
    for (const NodeIndex node : island) {
      if (group_[node] == group_[emptiest]) leaves.push_back(node);
    }
  }

  /// Marks each switch that has two below it with mostly different leaves.
  std::vector<bool> find_joints(const std::vector<NodeIndex>& upwards, const std::vector<unsigned>& level) const {
    std::vector<bool> joins(graph_.size());
    std::vector<std::size_t> place(graph_.size());
    std::vector<LeafSet> beneath(upwards.size());
    std::vector<std::size_t> sizes(upwards.size());
    for (std::size_t i = 0; i < upwards.size(); ++i) {
      const NodeIndex node = upwards[i];
      place[node] = i;
      if (level[node] == 1) beneath[i].set(i % beneath[i].size());
      std::optional<std::size_t> first;
      for (const NodeIndex lower : graph_[node]) {
        if (level[lower] >= level[node]) continue;
        const std::size_t at = place[lower];
        beneath[i] |= beneath[at];
        first = first.value_or(at);
        joins[node] = joins[node] || 2 * (beneath[*first] & beneath[at]).count() < std::min(sizes[*first], sizes[at]);
      }
      sizes[i] = beneath[i].count();
    }
    return joins;
  }

  /// A pod without hosts lies beyond the cores, as seen from the other leaves. Its far end is its leaves.
  void fold(const std::vector<NodeIndex>& upwards, std::vector<unsigned>& tier) const {
    const std::vector<unsigned> level = tier;
    std::vector<bool> carries = find_joints(upwards, level);
    std::vector<unsigned> from_far_end(graph_.size(), 1);
    for (const NodeIndex node : upwards | std::views::reverse) {
      for (const NodeIndex farther : graph_[node]) {
        if (level[farther] <= level[node]) continue;
        carries[node] = carries[node] || carries[farther];
        from_far_end[node] = std::max(from_far_end[node], from_far_end[farther] + 1);
      }
      const bool is_bare_spine = level[node] == 2 && own_[node].to_hosts == 0;
      if (!carries[node] && !is_bare_spine) tier[node] = std::min(level[node], from_far_end[node]);
    }
  }

  SwitchGraph graph_;
  std::vector<NodeIndex> group_;
  std::vector<Cables> own_;
  std::vector<Cables> of_group_;
};

}  // namespace

Tiers infer_tiers(const Fabric& fabric) { return TierFinder(fabric).find(); }

Tiers keep_tiers(const Tiers& tiers, const std::vector<NodeIndex>& kept) {
  Tiers part{.is_tree = tiers.is_tree, .has_global_links = tiers.has_global_links};
  for (const NodeIndex node : kept) part.height = std::max(part.height, part.of.emplace_back(tiers.of[node]));
  return part;
}

std::string tier_name(unsigned tier) {
  return tier == 1 ? "leaf" : tier == 2 ? "spine" : tier == 3 ? "core" : "tier " + std::to_string(tier);
}

}  // namespace fabric_inspect::topology
