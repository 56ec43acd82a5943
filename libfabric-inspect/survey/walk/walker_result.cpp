#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "survey/key_advice.hpp"
#include "survey/walk/merge_hca_ports.hpp"
#include "survey/walk/walker.hpp"

namespace fabric_inspect::survey {
namespace {

std::string_view explain_dead_end(Cause cause) {
  switch (cause) {
    case Cause::bad_answer: return "the link is up, but the device at its far end gives no usable answer";
    case Cause::hop_limit: return "the link is up, but its far end lies beyond the 63 hops of a directed route";
    case Cause::link_dropped: return "the link went down during the walk";
    case Cause::duplicate_guid: return "its far end is one of several switches with one GUID, which look alike";
    case Cause::size_limit: return "the walk stopped here, with more nodes than a subnet can have";
    default: return "the link is up, but its far end does not answer: a hung device, an M_Key, or lost packets";
  }
}

/// A link has one speed, and only the end that answered Mellanox's attribute knows that it is FDR10.
void share_fdr10(Fabric& fabric) {
  const Fabric& known = fabric;
  for (NodeIndex index = 0; index < known.nodes.size(); ++index) {
    for (std::size_t i = 0; i < known.nodes[index].ports.size(); ++i) {
      const Port& port = known.nodes[index].ports[i];
      if (port.link->speed == Speed::qdr && port.peer && known.port(*port.peer).link->speed == Speed::fdr10)
        fabric.nodes[index].ports[i].link.change([](LinkEnd& link) { link.speed = Speed::fdr10; });
    }
  }
}

/// The port that faces a node from the way that the walk came.
PortRef port_before(const Fabric& fabric, NodeIndex index, PortNumber entry) {
  if (index == fabric.origin->node) return *fabric.origin;
  const Node& node = fabric.nodes[index];
  if (const auto peer = node.find_port(entry)->peer) return *peer;
  return *std::ranges::find_if(node.ports, [](const Port& port) { return port.peer.has_value(); })->peer;
}

}  // namespace

Fabric Walker::fabric() && { return result_of(std::move(editable_)); }

Fabric Walker::shared_fabric() {
  // Ports name their peers by index, so they can be shared only where the nodes have the result's indexes.
  const std::vector<NodeIndex> order = order_after_merging(fabric_);
  if (!std::ranges::is_sorted(order)) keep_visits(order);
  for (Node& node : editable_.nodes) node.ports.freeze();
  return result_of(fabric_);
}

Fabric Walker::result_of(Fabric fabric) const {
  fabric.managers.emplace();
  for (NodeIndex index = 0; index < visits_.size(); ++index) {
    add_gaps(index, fabric);
    if (const auto& manager = visits_[index].manager) fabric.managers->emplace_back(*manager).at.node = index;
  }
  blame_keys(fabric);
  share_fdr10(fabric);
  merge_hca_ports(fabric);
  return fabric;
}

/// A link is active only if a subnet manager has had answers from both its ends. A key is then the likely cause of
/// silence where the near end has one too, or where no fewer devices are silent than have answered.
void Walker::blame_keys(Fabric& fabric) const {
  const auto is_suspect = [&](const Gap& gap) {
    return gap.cause == Cause::no_answer && std::as_const(fabric).port(*gap.at).link->state == PortState::active;
  };
  const bool is_widespread = std::ranges::count_if(fabric.gaps, is_suspect) >= std::ssize(visits_);
  for (Gap& gap : fabric.gaps) {
    if (!is_suspect(gap) || !(is_widespread || visits_[gap.at->node].is_protected)) continue;
    const auto route = visits_[gap.at->node].route.through(gap.at->port);
    if (route) gap.detail = explain_locked_far_end(scheduler_.key_ring().standing(*route));
  }
}

void Walker::add_gaps(NodeIndex index, Fabric& fabric) const {
  const Visit& visit = visits_[index];
  const Node& node = fabric.nodes[index];
  std::size_t unread_ports = 0;
  for (std::size_t i = 0; i < visit.exits.size(); ++i) {
    const Port& port = node.ports[i];
    const std::optional<Cause> failure = visit.exits[i].failure;
    if (!port.link->state && !port.link->physical_state) {
      ++unread_ports;
    } else if (failure || port.is_unexplored()) {
      const Cause cause = failure.value_or(Cause::no_answer);
      fabric.gaps.push_back({PortRef{index, port.number}, cause, std::string(explain_dead_end(cause))});
    }
  }

  std::vector<std::string> missing;
  if (!visit.description.is_answered) missing.emplace_back("its description");
  if (!visit.address.is_answered) missing.emplace_back(node.is_switch() ? "its LID" : "its LID and port state");
  if (!visit.switch_info.is_answered) missing.emplace_back("whether it is managed");
  if (unread_ports > 0) missing.push_back(fmt::format("{} and what lies behind", counted(unread_ports, "port")));
  if (!missing.empty()) {
    fabric.gaps.push_back(
        {port_before(fabric, index, visit.info.entry_port), Cause::node_incomplete,
         fmt::format("{} {} answered in part; not seen: {}", word(node.kind), node.label(), join(missing))});
  }
  if (visit.manager && !visit.manager->state) {
    fabric.gaps.push_back({PortRef{index, visit.manager->at.port}, Cause::manager_silent,
                           "the port claims a subnet manager that does not answer: it may be hung"});
  }
}

}  // namespace fabric_inspect::survey
