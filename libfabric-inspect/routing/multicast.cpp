#include "routing/multicast.hpp"

#include <algorithm>
#include <numeric>

#include "routing/cycles.hpp"
#include "topology/switch_graph.hpp"

namespace fabric_inspect::routing {

namespace {

/// One group's switches, which it numbers by their place in the list.
class GroupTree {
 public:
  GroupTree(const Fabric& fabric, Lid group, std::span<const NodeIndex> switches)
      : group_(group),
        switches_(switches),
        graph_(switches.size()),
        members_(switches.size()),
        roots_(switches.size()) {
    std::iota(roots_.begin(), roots_.end(), 0);
    for (Vertex here = 0; here < switches.size(); ++here) {
      for (const PortNumber number : multicast_ports(fabric.nodes[switches[here]], group))
        add_port(fabric, here, {switches[here], number});
    }
  }

  std::optional<BrokenTree> cycle() const {
    if (!closing_port_) return std::nullopt;
    BrokenTree broken{group_, BrokenTree::Flaw::cycle, *closing_port_, {}};
    for (const std::vector<PortRef>& members : members_)
      broken.members.insert(broken.members.end(), members.begin(), members.end());
    return broken;
  }

  /// Members on different islands, such as the planes of a fabric, are not meant to meet.
  std::optional<BrokenTree> split(std::span<const NodeIndex> island_of) const {
    if (!is_whole_) return std::nullopt;
    const Cycles mutual(graph_);
    std::map<Vertex, std::size_t> sizes;  // of the parts, by their first switch
    std::vector<Vertex> part_of(graph_.size());
    for (Vertex here = 0; here < graph_.size(); ++here) {
      if (members_[here].empty()) continue;
      const auto known = std::ranges::find_if(sizes, [&](const auto& part) { return mutual.joins(part.first, here); });
      sizes[part_of[here] = known == sizes.end() ? here : known->first] += members_[here].size();
    }
    if (sizes.size() < 2) return std::nullopt;
    const Vertex largest = std::ranges::max_element(sizes, {}, [](const auto& part) { return part.second; })->first;
    BrokenTree broken{group_, BrokenTree::Flaw::split, {}, {}};
    for (Vertex here = 0; here < graph_.size(); ++here) {
      if (part_of[here] == largest || island_of[switches_[here]] != island_of[switches_[largest]]) continue;
      if (broken.members.empty()) broken.at = {switches_[here], 0};
      broken.members.insert(broken.members.end(), members_[here].begin(), members_[here].end());
    }
    return broken.members.empty() ? std::nullopt : std::optional(std::move(broken));
  }

 private:
  void add_port(const Fabric& fabric, Vertex here, PortRef exit) {
    const Port* port = fabric.node(exit).find_port(exit.port);
    if (exit.port != 0 && (port == nullptr || port->is_unexplored())) is_whole_ = false;
    if (port != nullptr && port->peer && !fabric.node(*port->peer).is_switch()) members_[here].push_back(*port->peer);
    const std::optional<PortRef> far = next_switch(fabric, exit);
    if (!far) return;
    const Node& neighbour = fabric.node(*far);
    if (!neighbour.multicast || neighbour.multicast.missing()) is_whole_ = false;
    const auto found = std::ranges::lower_bound(switches_, far->node);
    if (found == switches_.end() || *found != far->node) return;
    const auto there = static_cast<Vertex>(found - switches_.begin());
    graph_[here].push_back(there);
    if (*far <= exit || !std::ranges::binary_search(multicast_ports(neighbour, group_), far->port)) return;
    if (root_of(here) == root_of(there)) closing_port_ = exit;
    roots_[root_of(here)] = root_of(there);
  }

  Vertex root_of(Vertex vertex) {
    while (roots_[vertex] != vertex) vertex = roots_[vertex] = roots_[roots_[vertex]];
    return vertex;
  }

  Lid group_;
  std::span<const NodeIndex> switches_;
  Digraph graph_;
  std::vector<std::vector<PortRef>> members_;
  std::vector<Vertex> roots_;  // of the sets that links marked at both ends join
  std::optional<PortRef> closing_port_;
  bool is_whole_ = true;
};

std::vector<NodeIndex> find_islands(const Fabric& fabric) {
  const topology::SwitchGraph graph = topology::switch_graph(fabric);
  std::vector<NodeIndex> island_of(graph.size());
  std::vector<unsigned> level(graph.size());
  for (NodeIndex start = 0; start < graph.size(); ++start) {
    if (level[start] != 0 || !fabric.nodes[start].is_switch()) continue;
    for (const NodeIndex node : topology::spread_from(graph, {start}, level)) island_of[node] = start;
  }
  return island_of;
}

}  // namespace

std::map<Lid, std::vector<NodeIndex>> multicast_groups(const Fabric& fabric) {
  std::map<Lid, std::vector<NodeIndex>> groups;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (!fabric.nodes[index].multicast) continue;
    for (const auto& entry : *fabric.nodes[index].multicast) groups[entry.first].push_back(index);
  }
  return groups;
}

std::span<const PortNumber> multicast_ports(const Node& node, Lid group) {
  if (!node.multicast) return {};
  const auto entry = node.multicast->find(group);
  return entry == node.multicast->end() ? std::span<const PortNumber>() : entry->second;
}

std::optional<PortRef> next_switch(const Fabric& fabric, PortRef exit) {
  const Port* port = fabric.node(exit).find_port(exit.port);
  if (port == nullptr || !port->peer || !fabric.node(*port->peer).is_switch()) return std::nullopt;
  return port->link->state.value_or(PortState::active) == PortState::active ? port->peer : std::nullopt;
}

std::vector<BrokenTree> find_broken_trees(const Fabric& fabric) {
  const std::vector<NodeIndex> island_of = find_islands(fabric);
  std::vector<BrokenTree> broken;
  for (const auto& [group, switches] : multicast_groups(fabric)) {
    const GroupTree tree(fabric, group, switches);
    if (auto cycle = tree.cycle()) broken.push_back(std::move(*cycle));
    if (auto split = tree.split(island_of)) broken.push_back(std::move(*split));
  }
  return broken;
}

}  // namespace fabric_inspect::routing
