#include "topology/host_tree.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "topology/cables.hpp"
#include "topology/switch_graph.hpp"

namespace fabric_inspect::topology {
namespace {

/// More cables than this with one host name are many hosts that share a default name.
constexpr std::size_t kMostRails = 64;

struct CabledHost {
  std::string name;
  std::vector<NodeIndex> switches;  // one for each cable, in the order of its adapters' names
};

/// A short name stands for a host unless two domains have it.
std::vector<CabledHost> cabled_hosts(const Fabric& fabric, const std::vector<NodeIndex>& order,
                                     std::vector<NodeIndex>& misnamed) {
  std::unordered_map<std::string, std::set<std::string>> long_names;
  for (const Node& node : fabric.nodes) {
    const std::string host = lower_case(node.host().value_or(""));
    if (jobs::short_host_name(host) != host) long_names[std::string(jobs::short_host_name(host))].insert(host);
  }
  std::vector<CabledHost> hosts;
  std::unordered_map<std::string, std::size_t> places;
  for (const NodeIndex adapter : order) {
    std::optional<std::string_view> name = fabric.nodes[adapter].host();
    if (!name) continue;
    if (!jobs::is_plain_host_name(*name)) {
      misnamed.push_back(adapter);
      continue;
    }
    if (long_names[lower_case(jobs::short_host_name(*name))].size() < 2) name = jobs::short_host_name(*name);
    for (const Port& port : fabric.nodes[adapter].ports) {
      if (!port.peer || !fabric.node(*port.peer).is_switch()) continue;
      const auto [place, is_new] = places.try_emplace(lower_case(*name), hosts.size());
      if (is_new) hosts.push_back({std::string(*name)});
      std::vector<NodeIndex>& switches = hosts[place->second].switches;
      if (switches.size() < kMostRails) switches.push_back(port.peer->node);
    }
  }
  return hosts;
}

/// For each switch, one that stands for all of its tier with which it has more than half of their hosts in common.
std::vector<NodeIndex> join_rails(const std::vector<CabledHost>& hosts, const Tiers& tiers) {
  std::vector<std::size_t> counts(tiers.of.size());
  std::map<std::pair<NodeIndex, NodeIndex>, std::size_t> shared;
  for (const CabledHost& host : hosts) {
    const std::set<NodeIndex> switches(host.switches.begin(), host.switches.end());
    for (auto a = switches.begin(); a != switches.end(); ++a) {
      ++counts[*a];
      for (auto b = switches.begin(); b != a; ++b) ++shared[{*a, *b}];
    }
  }
  std::vector<NodeIndex> heads(counts.size());
  std::iota(heads.begin(), heads.end(), 0);
  const auto head = [&](NodeIndex node) {
    while (heads[node] != node) node = heads[node] = heads[heads[node]];
    return node;
  };
  for (const auto& [pair, count] : shared) {
    const auto [a, b] = pair;
    if (tiers.is_leaf(a) && tiers.is_leaf(b) && 2 * count > std::max(counts[a], counts[b])) heads[head(a)] = head(b);
  }
  for (NodeIndex node = 0; node < heads.size(); ++node) heads[node] = head(node);
  return heads;
}

class HostTreeBuilder {
 public:
  HostTreeBuilder(const Fabric& fabric, const Tiers& tiers)
      : fabric_(fabric), tiers_(tiers), order_(display_order(fabric, tiers)), branch_of_(fabric.nodes.size()) {}

  HostTree build() {
    add_hosts();
    const SwitchGraph graph = switch_graph(fabric_);
    for (auto first = order_.begin(); first != order_.end();) {
      const auto end =
          std::find_if(first, order_.end(), [&](NodeIndex node) { return tiers_.of[node] != tiers_.of[*first]; });
      if (tiers_.of[*first] > 1) add_tier({first, end}, graph);
      first = end;
    }
    add_root();
    return std::move(tree_);
  }

 private:
  void add_hosts() {
    const std::vector<CabledHost> hosts = cabled_hosts(fabric_, order_, tree_.misnamed);
    const std::vector<NodeIndex> heads = join_rails(hosts, tiers_);
    std::map<NodeIndex, std::vector<std::string>> by_head;
    for (const CabledHost& host : hosts) {
      const NodeIndex best = std::ranges::max(host.switches, {}, [&](NodeIndex at) {
        return std::ranges::count(host.switches, heads[at], [&](NodeIndex other) { return heads[other]; });
      });
      by_head[heads[best]].push_back(host.name);
    }
    for (const NodeIndex node : order_) {
      const auto found = by_head.find(heads[node]);
      if (found == by_head.end()) continue;
      std::optional<std::size_t>& branch = branch_of_[heads[node]];
      if (!branch) {
        branch = tree_.branches.size();
        tree_.branches.push_back({.hosts = std::move(found->second)});
      }
      branch_of_[node] = branch;
      tree_.branches[*branch].switches.push_back(node);
    }
  }

  void add_tier(const std::vector<NodeIndex>& switches, const SwitchGraph& graph) {
    std::vector<HostTreeBranch> drafts;
    for (const NodeIndex node : switches) {
      std::set<std::size_t> children;
      if (branch_of_[node]) children.insert(*branch_of_[node]);
      for (const NodeIndex lower : graph[node]) {
        if (tiers_.of[lower] < tiers_.of[node] && branch_of_[lower]) children.insert(*branch_of_[lower]);
      }
      if (!children.empty()) drafts.push_back({.switches = {node}, .children = {children.begin(), children.end()}});
    }
    std::ranges::stable_sort(drafts, std::greater{}, [](const HostTreeBranch& draft) { return draft.children.size(); });
    for (const HostTreeBranch& draft : drafts) {
      const std::size_t index = find_twin(draft.children).value_or(tree_.branches.size());
      HostTreeBranch& branch = index < tree_.branches.size() ? tree_.branches[index] : tree_.branches.emplace_back();
      branch_of_[draft.switches.front()] = index;
      branch.switches.push_back(draft.switches.front());
      for (const std::size_t child : draft.children) {
        if (parents_[child].insert(index).second) branch.children.push_back(child);
      }
    }
    parents_.clear();
  }

  /// A branch of this tier that has all those children, or nearly the same ones: a lost cable makes no new level.
  std::optional<std::size_t> find_twin(const std::vector<std::size_t>& children) {
    std::map<std::size_t, std::size_t> shared;
    for (const std::size_t child : children) {
      for (const std::size_t parent : parents_[child]) ++shared[parent];
    }
    for (const auto& [branch, count] : shared) {
      const std::size_t most = std::max(children.size(), tree_.branches[branch].children.size());
      if (count == children.size() || 2 * count > most) return branch;
    }
    return std::nullopt;
  }

  /// Leaves that are cabled to each other, as in a ring, have no switch above them all.
  void add_root() {
    std::vector<bool> has_parent(tree_.branches.size());
    for (const HostTreeBranch& branch : tree_.branches) {
      for (const std::size_t child : branch.children) has_parent[child] = true;
    }
    HostTreeBranch root;
    for (std::size_t branch = 0; branch < has_parent.size(); ++branch) {
      if (!has_parent[branch]) root.children.push_back(branch);
    }
    if (root.children.size() > 1) tree_.branches.push_back(std::move(root));
  }

  const Fabric& fabric_;
  const Tiers& tiers_;
  std::vector<NodeIndex> order_;
  std::vector<std::optional<std::size_t>> branch_of_;               // by node
  std::unordered_map<std::size_t, std::set<std::size_t>> parents_;  // by branch, within the tier being added
  HostTree tree_;
};

}  // namespace

HostTree build_host_tree(const Fabric& fabric, const Tiers& tiers) { return HostTreeBuilder(fabric, tiers).build(); }

}  // namespace fabric_inspect::topology
