#include "model/fabric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "model/naming.hpp"
#include "model/observation.hpp"
#include "model/panel.hpp"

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

std::optional<PortRef> Fabric::find_port(PortKey key, NodeIndex likely) const {
  const std::optional<NodeIndex> index =
      likely < nodes.size() && nodes[likely].id == key.node ? likely : find(key.node);
  if (!index || nodes[*index].find_port(key.port) == nullptr) return std::nullopt;
  return PortRef{*index, key.port};
}

ReportedRate Fabric::reported_rate(PortRef end) const {
  const Port& near = port(end);
  const LinkEnd& a = near.link;
  const LinkEnd& b = near.peer ? *port(*near.peer).link : a;
  const auto lesser = [](const auto& x, const auto& y) { return x && y ? std::min(x, y) : x ? x : y; };
  if (!a.written_rate.empty()) return {a.width, a.speed, a.written_rate};
  if (!b.written_rate.empty()) return {b.width, b.speed, b.written_rate};
  return {lesser(a.width, b.width), lesser(a.speed, b.speed)};
}

bool Fabric::is_internal(Link link) const {
  const Node& a = node(link.a);
  const Node& b = node(link.b);
  if (a.is_inside_a_switch() || b.is_inside_a_switch()) return true;
  return is_quantum3(a.device_id) && is_quantum3(b.device_id) && link.a.node != link.b.node && a.system_guid &&
         a.system_guid != Guid{0} && a.system_guid == b.system_guid;
}

bool Fabric::has_cable(PortRef end) const {
  const Port& near = port(end);
  return near.peer ? !is_internal({end, *near.peer}) : near.link->has_link();
}

std::string Fabric::label(PortRef ref) const {
  return ref.port == 0 ? distinct_label(node(ref))
                       : fmt::format("{} port {}", distinct_label(node(ref)), number_and_label(node(ref), ref.port));
}

std::vector<SubnetManager> Fabric::masters() const {
  std::vector<SubnetManager> found = managers.value_or(std::vector<SubnetManager>{});
  std::erase_if(found, [](const SubnetManager& manager) { return manager.state != ManagerState::master; });
  return found;
}

bool Fabric::is_complete() const {
  bool lacks_readings = false;
  Observation(*this).for_each_lack([&](ReadingKind, PortRef, Cause) { lacks_readings = true; });
  return gaps.empty() && !lacks_readings;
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
  for (NodeIndex index = 0; index < kept.size(); ++index) new_index[kept[index]] = index;
  if (kept.size() == fabric.nodes.size() && std::ranges::is_sorted(kept)) return new_index;
  std::vector<Node> nodes;
  nodes.reserve(kept.size());
  for (const NodeIndex old_index : kept) nodes.push_back(std::move(fabric.nodes[old_index]));
  fabric.nodes = std::move(nodes);

  const auto is_dropped = [&](PortRef ref) { return !new_index[ref.node]; };
  const auto renumbered = [&](PortRef ref) {
    return is_dropped(ref) ? std::nullopt : std::optional(PortRef{*new_index[ref.node], ref.port});
  };
  const auto renumber = [&](std::optional<PortRef>& ref) { ref = ref ? renumbered(*ref) : ref; };
  change_peers(fabric, renumbered);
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
  if (!std::ranges::is_sorted(fabric.nodes, {}, &Node::id))
    std::ranges::stable_sort(order, {}, [&](NodeIndex index) { return fabric.nodes[index].id; });
  keep_nodes(fabric, order);
  std::ranges::stable_sort(fabric.gaps, {}, &Gap::at);
  if (fabric.managers) std::ranges::sort(*fabric.managers, {}, &SubnetManager::at);
}

}  // namespace fabric_inspect
