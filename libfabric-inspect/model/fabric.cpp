#include "model/fabric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "model/naming.hpp"

namespace fabric_inspect {

std::optional<NodeIndex> Fabric::find(NodeId id) const {
  const auto found = std::ranges::lower_bound(nodes, id, {}, &Node::id);
  if (found == nodes.end() || found->id != id) return std::nullopt;
  return static_cast<NodeIndex>(found - nodes.begin());
}

std::vector<Link> Fabric::links() const {
  std::vector<Link> links;
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    for (const Port& port : nodes[index].ports) {
      const PortRef here{index, port.number};
      if (port.peer && here <= *port.peer) links.push_back({here, *port.peer});
    }
  }
  return links;
}

std::optional<LinkRate> Fabric::rate(Link link) const {
  const auto a = port(link.a).link.rate();
  const auto b = port(link.b).link.rate();
  if (!a || !b) return a ? a : b;
  return data_bytes_per_second(*b) < data_bytes_per_second(*a) ? b : a;
}

bool Fabric::is_internal(Link link) const {
  return node(link.a).kind == NodeKind::aggregation || node(link.b).kind == NodeKind::aggregation;
}

std::string Fabric::label(PortRef ref) const {
  return ref.port == 0 ? distinct_label(node(ref)) : fmt::format("{} port {}", distinct_label(node(ref)), ref.port);
}

std::vector<SubnetManager> Fabric::masters() const {
  std::vector<SubnetManager> found = managers.value_or(std::vector<SubnetManager>{});
  std::erase_if(found, [](const SubnetManager& manager) { return manager.state != ManagerState::master; });
  return found;
}

bool Fabric::is_complete() const {
  const auto port_lacks_something = [&](const Port& port) {
    return is_lack(port.counters_missing) || is_lack(port.partitions_missing);
  };
  const auto lacks_something = [&](const Node& node) {
    return (node.firmware_missing && is_lack(node.firmware_missing->cause)) || is_lack(node.routes_missing) ||
           std::ranges::any_of(node.ports, port_lacks_something);
  };
  return gaps.empty() && std::ranges::none_of(nodes, lacks_something);
}

void Fabric::connect(PortRef a, PortRef b) {
  nodes[a.node].ensure_port(a.port).peer = b;
  nodes[b.node].ensure_port(b.port).peer = a;
}

std::string describe(const Fabric& fabric, const Gap& gap) {
  const std::string_view what = gap.detail.empty() ? word(gap.cause) : gap.detail;
  return gap.at ? fmt::format("{}: {}", fabric.label(*gap.at), what) : std::string(what);
}

std::vector<std::optional<NodeIndex>> keep_nodes(Fabric& fabric, std::span<const NodeIndex> kept) {
  std::vector<std::optional<NodeIndex>> new_index(fabric.nodes.size());
  std::vector<Node> nodes;
  nodes.reserve(kept.size());
  for (const NodeIndex old_index : kept) {
    new_index[old_index] = static_cast<NodeIndex>(nodes.size());
    nodes.push_back(std::move(fabric.nodes[old_index]));
  }
  fabric.nodes = std::move(nodes);

  const auto is_dropped = [&](PortRef ref) { return !new_index[ref.node]; };
  const auto renumber = [&](std::optional<PortRef>& ref) {
    if (ref) ref = is_dropped(*ref) ? std::nullopt : std::optional(PortRef{*new_index[ref->node], ref->port});
  };
  for (Node& node : fabric.nodes) {
    for (Port& port : node.ports) renumber(port.peer);
  }
  renumber(fabric.origin);
  std::erase_if(fabric.gaps, [&](const Gap& gap) { return gap.at && is_dropped(*gap.at); });
  for (Gap& gap : fabric.gaps) renumber(gap.at);
  if (fabric.managers) {
    std::erase_if(*fabric.managers, [&](const SubnetManager& manager) { return is_dropped(manager.at); });
    for (SubnetManager& manager : *fabric.managers) manager.at.node = *new_index[manager.at.node];
  }
  return new_index;
}

void sort_fabric(Fabric& fabric) {
  std::vector<NodeIndex> order(fabric.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](NodeIndex index) { return fabric.nodes[index].id; });
  keep_nodes(fabric, order);
  std::ranges::stable_sort(fabric.gaps, {}, &Gap::at);
  if (fabric.managers) std::ranges::sort(*fabric.managers, {}, &SubnetManager::at);
}

}  // namespace fabric_inspect
