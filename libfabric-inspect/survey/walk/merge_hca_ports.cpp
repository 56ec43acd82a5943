#include "survey/walk/merge_hca_ports.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace fabric_inspect::survey {
namespace {

bool can_be_one_node(const Node& node, const Node& port_alone) {
  const bool describe_alike =
      !node.description || !port_alone.description || node.description == port_alone.description;
  return !node.is_switch() && node.kind == port_alone.kind && node.device_id == port_alone.device_id &&
         node.port_count == port_alone.port_count && node.system_guid == port_alone.system_guid && describe_alike &&
         node.find_port(port_alone.ports.front().number) == nullptr;
}

/// By GUID; twins by what they say and where they hang.
std::vector<NodeIndex> stable_order(const Fabric& fabric) {
  const auto place = [&](const Node& node) {
    const auto cabled = std::ranges::find_if(node.ports, [](const Port& port) { return port.peer.has_value(); });
    if (cabled == node.ports.end()) return std::tuple<PortNumber, Guid, PortNumber>{};
    return std::tuple(cabled->number, fabric.node(*cabled->peer).id.guid, cabled->peer->port);
  };
  std::vector<NodeIndex> order(fabric.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto is_before = [&](NodeIndex left, NodeIndex right) {
    const Node& a = fabric.nodes[left];
    const Node& b = fabric.nodes[right];
    if (a.id.guid != b.id.guid) return a.id.guid < b.id.guid;
    return a.description != b.description ? a.description < b.description : place(a) < place(b);
  };
  if (!std::ranges::is_sorted(order, is_before)) std::ranges::stable_sort(order, is_before);
  return order;
}

void redirect_references(Fabric& fabric, const std::vector<NodeIndex>& home) {
  const auto redirect = [&](std::optional<PortRef>& ref) {
    if (ref) ref->node = home[ref->node];
  };
  change_peers(fabric, [&](PortRef peer) { return std::optional(PortRef{home[peer.node], peer.port}); });
  for (Gap& gap : fabric.gaps) redirect(gap.at);
  for (SubnetManager& manager : *fabric.managers) manager.at.node = home[manager.at.node];
  redirect(fabric.origin);
}

}  // namespace

std::vector<NodeIndex> order_after_merging(const Fabric& fabric) {
  std::vector<NodeIndex> order, merged;
  for (const NodeIndex index : stable_order(fabric)) {
    const bool joins_last = !order.empty() && fabric.nodes[order.back()].id.guid == fabric.nodes[index].id.guid &&
                            can_be_one_node(fabric.nodes[order.back()], fabric.nodes[index]);
    (joins_last ? merged : order).push_back(index);
  }
  order.insert(order.end(), merged.begin(), merged.end());
  return order;
}

void merge_hca_ports(Fabric& fabric) {
  // Twins beyond these are not searched for a home, so that thousands with one GUID cost no quadratic time.
  constexpr std::ptrdiff_t most_searched = 64;
  std::vector<NodeIndex> home(fabric.nodes.size());
  std::vector<NodeIndex> kept;
  std::ptrdiff_t twins = 0;  // at the end of `kept`
  for (const NodeIndex index : stable_order(fabric)) {
    Node& port_alone = fabric.nodes[index];
    if (!kept.empty() && fabric.nodes[kept.back()].id.guid != port_alone.id.guid) twins = 0;
    const auto same = std::find_if(kept.end() - std::min(twins, most_searched), kept.end(),
                                   [&](NodeIndex other) { return can_be_one_node(fabric.nodes[other], port_alone); });
    if (same == kept.end()) {
      port_alone.id.instance = static_cast<std::uint32_t>(twins++);
      kept.push_back(home[index] = index);
    } else {
      Node& node = fabric.nodes[home[index] = *same];
      node.ensure_port(port_alone.ports.front().number) = port_alone.ports.front();
      if (!node.description) node.description = port_alone.description;
    }
  }
  if (kept.size() < fabric.nodes.size()) redirect_references(fabric, home);
  keep_nodes(fabric, kept);
  sort_fabric(fabric);
}

}  // namespace fabric_inspect::survey
