#include "routing/route_sweep.hpp"

#include <algorithm>
#include <bitset>
#include <map>

#include "model/routes.hpp"
#include "routing/route_tree.hpp"
#include "topology/name_numbers.hpp"

namespace fabric_inspect::routing {
namespace {

std::vector<Lid> lids_at(const Fabric& fabric, PortRef end) {
  return lids_of((end.port == 0 ? fabric.node(end).ports.front() : fabric.port(end)).address);
}

struct RoutedEnd {
  PortRef port;
  NodeIndex on_switch;
  std::size_t host;
};

/// The ports of a host follow each other. No route is followed between two of them.
void sweep_hosts(const Fabric& fabric, std::span<const RoutedEnd> ends, const RouteVisitor& visit, Share share) {
  RouteTree tree(fabric);
  for (const RoutedEnd& end : ends) tree.add_sender(end.on_switch);
  for (std::size_t first = 0, last = 0; first < ends.size(); first = last) {
    while (last < ends.size() && ends[last].host == ends[first].host) ++last;
    if (share == (first < ends.size() / 2 ? Share::second_half : Share::first_half)) continue;
    const std::span<const RoutedEnd> own = ends.subspan(first, last - first);
    for (const RoutedEnd& end : own) tree.remove_sender(end.on_switch);
    for (const RoutedEnd& to : own) {
      for (const Lid lid : lids_at(fabric, to.port)) visit(to.port, lid, tree.grow(to.port, lid));
    }
    for (const RoutedEnd& end : own) tree.add_sender(end.on_switch);
  }
}

}  // namespace

std::optional<NodeIndex> first_switch(const Fabric& fabric, PortRef end) {
  if (end.port == 0) return fabric.node(end).lid() ? std::optional(end.node) : std::nullopt;
  const Port& port = fabric.port(end);
  const bool has_routes = port.address->lid && port.link->state.value_or(PortState::active) == PortState::active &&
                          port.peer && fabric.node(*port.peer).is_switch();
  return has_routes ? std::optional(port.peer->node) : std::nullopt;
}

void sweep_routes(const Fabric& fabric, std::span<const PortRef> ends, const RouteVisitor& visit, Share share) {
  const std::vector<std::size_t> host_of = number_hosts(fabric, ends);
  std::vector<RoutedEnd> routed;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    if (const auto on_switch = first_switch(fabric, ends[i])) routed.push_back({ends[i], *on_switch, host_of[i]});
  }
  std::ranges::stable_sort(routed, {}, &RoutedEnd::host);
  sweep_hosts(fabric, routed, visit, share);
}

void sweep_all_routes(const Fabric& fabric, std::span<const PortRef> ends, const RouteVisitor& visit, Share share) {
  std::vector<RoutedEnd> routed;
  for (const PortRef end : ends) {
    if (const auto on_switch = first_switch(fabric, end)) routed.push_back({end, *on_switch, routed.size()});
  }
  std::ranges::stable_sort(routed, {}, &RoutedEnd::on_switch);
  sweep_hosts(fabric, routed, visit, share);
}

std::vector<PortRef> host_ports(const Fabric& fabric) {
  std::vector<PortRef> ends = end_ports(fabric);
  std::erase_if(ends, [&](PortRef end) { return fabric.node(end).is_inside_a_switch() || !first_switch(fabric, end); });
  return ends;
}

std::vector<PortRef> addressed_ports(const Fabric& fabric) {
  std::vector<PortRef> ends;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    for (const Port& port : fabric.nodes[index].ports) {
      const PortRef end{index, fabric.nodes[index].is_switch() ? PortNumber{0} : port.number};
      if (first_switch(fabric, end)) ends.push_back(end);
      if (end.port == 0) break;
    }
  }
  return ends;
}

std::vector<PortRef> end_ports(const Fabric& fabric) {
  std::vector<PortRef> ends;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.kind != NodeKind::adapter && node.kind != NodeKind::router) continue;
    for (const Port& port : node.ports) ends.push_back({index, port.number});
  }
  return ends;
}

std::vector<std::uint16_t> blocks_in_use(const Fabric& fabric, std::span<const PortRef> ends) {
  std::bitset<ForwardingTable::kHighestTop / ForwardingTable::kBlockSize + 1> is_in_use;
  for (const PortRef end : ends) {
    for (const Lid lid : lids_at(fabric, end)) is_in_use.set(ForwardingTable::block_of(lid));
  }
  std::vector<std::uint16_t> blocks;
  for (std::size_t block = 0; block < is_in_use.size(); ++block) {
    if (is_in_use[block]) blocks.push_back(static_cast<std::uint16_t>(block));
  }
  return blocks;
}

std::vector<std::size_t> number_hosts(const Fabric& fabric, std::span<const PortRef> ends) {
  topology::NameNumbers names(ends.size());
  std::vector<std::size_t> of_name;
  std::map<NodeIndex, std::size_t> of_unnamed;
  std::vector<std::size_t> host_of;
  host_of.reserve(ends.size());
  for (const PortRef end : ends) {
    const std::size_t next = of_name.size() + of_unnamed.size();
    if (const auto host = fabric.node(end).host()) {
      const std::size_t name = names.add(*host);
      host_of.push_back(name < of_name.size() ? of_name[name] : of_name.emplace_back(next));
    } else {
      host_of.push_back(of_unnamed.try_emplace(end.node, next).first->second);
    }
  }
  return host_of;
}

}  // namespace fabric_inspect::routing
