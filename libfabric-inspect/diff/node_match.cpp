#include "diff/node_match.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "jobs/host_list.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::diff {
namespace {

/// An old node's identity is its index, or that of the first old node that is one with it.
class NodeMatcher {
 public:
  NodeMatcher(const Fabric& before, const Fabric& after)
      : before_(before),
        after_(after),
        successor_(before.nodes.size()),
        predecessor_(after.nodes.size()),
        is_replaced_(before.nodes.size() + after.nodes.size()) {}

  NodeMatch match() {
    match_guids();
    match_port_guids();
    match_names();
    match_places();

    NodeMatch result{{before_}, {after_}, std::move(is_replaced_)};
    const auto count = static_cast<NodeIndex>(before_.nodes.size());
    for (NodeIndex old = 0; old < count; ++old) {
      result.before.identity.push_back(successor_[old] ? *predecessor_[*successor_[old]] : old);
    }
    for (NodeIndex now = 0; now < after_.nodes.size(); ++now) {
      result.after.identity.push_back(predecessor_[now] ? result.before.identity[*predecessor_[now]] : count + now);
    }
    for (MatchedSide* side : {&result.before, &result.after}) {
      side->nodes_of.resize(result.is_replaced.size());
      for (NodeIndex node = 0; node < side->identity.size(); ++node)
        side->nodes_of[side->identity[node]].push_back(node);
    }
    return result;
  }

 private:
  void pair_up(NodeIndex old, NodeIndex now) {
    if (!successor_[old]) successor_[old] = now;
    if (!predecessor_[now]) predecessor_[now] = old;
  }

  bool replace(NodeIndex old, NodeIndex now) {
    if (successor_[old] || predecessor_[now] || before_.nodes[old].kind != after_.nodes[now].kind) return false;
    pair_up(old, now);
    is_replaced_[old] = true;
    return true;
  }

  void match_guids() {
    for (NodeIndex old = 0; old < before_.nodes.size(); ++old) {
      const auto now = after_.find(before_.nodes[old].id);
      if (now && after_.nodes[*now].is_switch() == before_.nodes[old].is_switch()) pair_up(old, *now);
    }
  }

  /// A port list knows no node GUIDs.
  void match_port_guids() {
    std::unordered_map<Guid, PortRef> old_ports;
    for (NodeIndex old = 0; old < before_.nodes.size(); ++old) {
      for (const Port& port : before_.nodes[old].ports) {
        if (before_.nodes[old].is_switch()) break;
        if (port.address->port_guid) old_ports.emplace(*port.address->port_guid, PortRef{old, port.number});
      }
    }
    for (NodeIndex now = 0; now < after_.nodes.size(); ++now) {
      for (const Port& port : after_.nodes[now].ports) {
        if (after_.nodes[now].is_switch()) break;
        const auto found = port.address->port_guid ? old_ports.find(*port.address->port_guid) : old_ports.end();
        if (found == old_ports.end() || found->second.port != port.number) continue;
        const NodeIndex old = found->second.node;
        const bool is_listed =
            before_.nodes[old].id == NodeId{found->first} || after_.nodes[now].id == NodeId{found->first};
        if (is_listed && (!successor_[old] || !predecessor_[now])) pair_up(old, now);
      }
    }
  }

  /// Names that only one node has.
  static std::unordered_map<std::string, std::optional<NodeIndex>> own_names(const Fabric& fabric) {
    std::unordered_map<std::string, std::optional<NodeIndex>> names;
    for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
      const Node& node = fabric.nodes[index];
      if (!has_own_name(node)) continue;
      const auto [entry, is_new] = names.emplace(node.label(), index);
      if (!is_new) entry->second.reset();
    }
    return names;
  }

  void match_names() {
    const auto is_unmatched = [](const std::optional<NodeIndex>& other) { return !other; };
    if (std::ranges::none_of(successor_, is_unmatched) || std::ranges::none_of(predecessor_, is_unmatched)) return;
    const auto new_names = own_names(after_);
    for (const auto& [name, old] : own_names(before_)) {
      const auto now = new_names.find(name);
      if (old && now != new_names.end() && now->second) replace(*old, *now->second);
    }
  }

  /// The new node at the end of most of the old one's cables whose other ends are still in use.
  std::optional<NodeIndex> find_in_place_of(NodeIndex old) const {
    std::map<NodeIndex, std::size_t> votes;
    std::size_t voters = 0;
    for (const Port& port : before_.nodes[old].ports) {
      if (!port.peer || !successor_[port.peer->node]) continue;
      const Port* there = after_.nodes[*successor_[port.peer->node]].find_port(port.peer->port);
      if (there == nullptr || !there->peer) continue;
      ++voters;
      ++votes[there->peer->node];
    }
    for (const auto& [now, count] : votes) {
      const auto old_host = before_.nodes[old].host();
      const auto new_host = after_.nodes[now].host();
      if (2 * count > voters && (!old_host || !new_host || jobs::same_host(*old_host, *new_host))) return now;
    }
    return std::nullopt;
  }

  void match_places() {
    std::vector<NodeIndex> waiting(before_.nodes.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    for (std::size_t next = 0; next < waiting.size(); ++next) {
      const NodeIndex old = waiting[next];
      const auto now = successor_[old] ? std::nullopt : find_in_place_of(old);
      if (!now || !replace(old, *now)) continue;
      for (const Port& port : before_.nodes[old].ports) {
        if (port.peer) waiting.push_back(port.peer->node);
      }
    }
  }

  const Fabric& before_;
  const Fabric& after_;
  std::vector<std::optional<NodeIndex>> successor_;
  std::vector<std::optional<NodeIndex>> predecessor_;
  std::vector<bool> is_replaced_;
};

}  // namespace

std::optional<PortRef> MatchedSide::locate(PortRef port) const {
  const std::vector<NodeIndex>& nodes = nodes_of[port.node];
  if (nodes.empty()) return std::nullopt;
  const auto found =
      std::ranges::find_if(nodes, [&](NodeIndex node) { return fabric.nodes[node].find_port(port.port) != nullptr; });
  return PortRef{found == nodes.end() ? nodes.front() : *found, port.port};
}

NodeMatch match_nodes(const Fabric& before, const Fabric& after) { return NodeMatcher(before, after).match(); }

}  // namespace fabric_inspect::diff
