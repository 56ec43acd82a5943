#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "diff/diff_parts.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::diff {
namespace {

/// How to speak of what only one side has.
struct PresenceTerms {
  ChangeKind of_switch;
  ChangeKind of_host;
  ChangeKind of_adapter;
  ChangedValue Change::*value;
  std::string_view tense;
  std::string_view blind_side;
};
constexpr PresenceTerms kGone{
    ChangeKind::switch_gone, ChangeKind::host_gone, ChangeKind::adapter_gone, &Change::before, "was at", "new"};
constexpr PresenceTerms kNew{
    ChangeKind::switch_new, ChangeKind::host_new, ChangeKind::adapter_new, &Change::after, "at", "old"};

/// Reports the nodes of one side that the other lacks.
class LoneNodes {
 public:
  LoneNodes(const MatchedSide& own, const MatchedSide& other, const PresenceTerms& terms)
      : own_(own), other_(other), nodes_(own.fabric.nodes), terms_(terms), is_unseen_(nodes_.size()) {}

  void report(std::vector<Change>& changes) {
    find_unseen();
    std::map<NodeIndex, std::vector<NodeIndex>> by_switch;
    std::vector<NodeIndex> adapters;
    for (NodeIndex node = 0; node < nodes_.size(); ++node) {
      if (!is_lone(node)) continue;
      if (nodes_[node].is_switch()) {
        by_switch.try_emplace(node);
      } else if (const auto above = lone_switch_above(node)) {
        by_switch[*above].push_back(node);
      } else {
        adapters.push_back(node);
      }
    }
    for (const auto& [node, behind] : by_switch) changes.push_back(switch_change(node, behind));
    if (!adapters.empty()) report_adapters(adapters, changes);
  }

 private:
  bool is_lone(NodeIndex node) const { return !nodes_[node].is_inside_a_switch() && !other_.has(own_.identity[node]); }

  /// A node is unseen where the other side is blind at one of its cables. It is unseen too where it hangs on such a
  /// switch, and the other side shows no empty place for it.
  void find_unseen() {
    std::vector<bool> is_missed(nodes_.size());
    std::vector<NodeIndex> unseen;
    for (NodeIndex node = 0; node < nodes_.size(); ++node) {
      for (const Port& port : nodes_[node].ports) {
        if (!is_lone(node)) break;
        const auto there = port.peer ? other_.locate(own_.identify(*port.peer)) : std::nullopt;
        if (!there) continue;
        // An adapter lists only the ports that were reached, so its silence says nothing about a switch.
        const Node& neighbour = other_.fabric.node(*there);
        if (!neighbour.is_switch() && neighbour.find_port(there->port) == nullptr) continue;
        (is_blind(neighbour, there->port) ? is_unseen_ : is_missed)[node] = true;
      }
      if (is_unseen_[node]) unseen.push_back(node);
    }
    for (std::size_t next = 0; next < unseen.size(); ++next) {
      if (!nodes_[unseen[next]].is_switch()) continue;
      for (const Port& port : nodes_[unseen[next]].ports) {
        if (!port.peer || !is_lone(port.peer->node) || is_unseen_[port.peer->node]) continue;
        if (is_missed[port.peer->node]) continue;
        is_unseen_[port.peer->node] = true;
        unseen.push_back(port.peer->node);
      }
    }
  }

  std::optional<NodeIndex> lone_switch_above(NodeIndex adapter) const {
    std::optional<NodeIndex> above;
    for (const Port& port : nodes_[adapter].ports) {
      if (!port.peer) continue;
      if (!is_lone(port.peer->node) || !own_.fabric.node(*port.peer).is_switch()) return std::nullopt;
      if (is_unseen_[port.peer->node] == is_unseen_[adapter]) above = above.value_or(port.peer->node);
    }
    return above;
  }

  Change change_of(ChangeKind kind, NodeIndex node, const std::string& summary) const {
    Change change{.kind = kind, .subject = spot_of(nodes_[node]), .summary = summary};
    change.*terms_.value = spot_of(nodes_[node]);
    if (is_unseen_[node]) {
      change.kind = ChangeKind::not_seen;
      change.summary += fmt::format("; behind a gap in the {} walk", terms_.blind_side);
    }
    return change;
  }

  Change switch_change(NodeIndex node, const std::vector<NodeIndex>& behind) const {
    std::vector<std::string> hosts;
    std::vector<Spot> related;
    std::size_t unnamed = 0;
    for (const NodeIndex adapter : behind) {
      related.push_back(spot_of(nodes_[adapter]));
      if (const auto host = nodes_[adapter].host()) hosts.emplace_back(*host);
      unnamed += nodes_[adapter].host() ? 0 : 1;
    }
    sort_unique(hosts);
    std::string summary = fmt::format("{} ({})", nodes_[node].label(), to_string(nodes_[node].id));
    if (!hosts.empty())
      summary += fmt::format(", with {}: {}", counted(hosts.size(), "host"), jobs::compress_host_list(hosts));
    if (unnamed > 0) summary += fmt::format(", with {}", counted(unnamed, "unnamed adapter"));
    Change change = change_of(terms_.of_switch, node, summary);
    change.related = std::move(related);
    change.hosts = std::move(hosts);
    return change;
  }

  Change adapters_change(ChangeKind kind, const std::string& name, const std::vector<NodeIndex>& adapters) const {
    std::vector<Spot> related;
    std::vector<std::string> places;
    for (const NodeIndex adapter : adapters) {
      if (adapter != adapters.front()) related.push_back(spot_of(nodes_[adapter]));
      for (const Port& port : nodes_[adapter].ports) {
        if (!port.peer) continue;
        related.push_back(spot_of(own_.fabric, *port.peer));
        places.push_back(own_.fabric.label(*port.peer));
      }
    }
    std::ranges::sort(places, natural_less);
    Change change = change_of(kind, adapters.front(),
                              places.empty() ? name : fmt::format("{}, {} {}", name, terms_.tense, join(places)));
    change.related = std::move(related);
    if (const auto host = nodes_[adapters.front()].host()) change.hosts.emplace_back(*host);
    return change;
  }

  /// A host has come or gone if the other side can have none of its adapters.
  void report_adapters(const std::vector<NodeIndex>& adapters, std::vector<Change>& changes) const {
    jobs::HostIndex on_other_side;
    for (const Node& node : other_.fabric.nodes) {
      if (node.host()) on_other_side.add(*node.host(), 0);
    }
    for (NodeIndex node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].host() && (is_unseen_[node] || !is_lone(node))) on_other_side.add(*nodes_[node].host(), 0);
    }
    std::map<std::string, std::vector<NodeIndex>> by_host;
    for (const NodeIndex adapter : adapters) {
      const Node& node = nodes_[adapter];
      if (node.host() && !on_other_side.contains(*node.host())) {
        by_host[std::string(*node.host())].push_back(adapter);
        continue;
      }
      const std::string name = node.host() ? node.label() : fmt::format("{} ({})", node.label(), to_string(node.id));
      changes.push_back(adapters_change(terms_.of_adapter, name, {adapter}));
    }
    for (const auto& [host, all] : by_host) changes.push_back(adapters_change(terms_.of_host, host, all));
  }

  const MatchedSide& own_;
  const MatchedSide& other_;
  const std::vector<Node>& nodes_;
  const PresenceTerms& terms_;
  std::vector<bool> is_unseen_;
};

/// Something that does not answer, in a port that was empty.
void report_silent_arrivals(const NodeMatch& match, std::vector<Change>& changes) {
  const Fabric& after = match.after.fabric;
  for (const Gap& gap : after.gaps) {
    if (!gap.at || after.node(*gap.at).find_port(gap.at->port) == nullptr) continue;
    if (!after.port(*gap.at).is_unexplored()) continue;
    const auto was = match.before.locate(match.after.identify(*gap.at));
    const Port* old = was ? match.before.fabric.node(*was).find_port(was->port) : nullptr;
    if (was && (old == nullptr || old->peer || old->is_unexplored())) continue;
    changes.push_back({.kind = ChangeKind::not_seen,
                       .subject = spot_of(after, *gap.at),
                       .summary = fmt::format("whatever is new at {}: {}", after.label(*gap.at), word(gap.cause))});
  }
}

}  // namespace

void diff_presence(const NodeMatch& match, std::vector<Change>& changes) {
  LoneNodes(match.before, match.after, kGone).report(changes);
  LoneNodes(match.after, match.before, kNew).report(changes);
  report_silent_arrivals(match, changes);
}

}  // namespace fabric_inspect::diff
