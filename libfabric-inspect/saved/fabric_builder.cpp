#include "saved/fabric_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "saved/limits.hpp"

namespace fabric_inspect::saved {

namespace {

template <class T>
void fill_value(std::optional<T>& value, const std::optional<T>& other) {
  if (!value) value = other;
}

template <class T>
void fill_choices(Choices<T>& choices, Choices<T> other) {
  if (choices.empty()) choices = other;
}

void fill_link(LinkEnd& link, const LinkEnd& other) {
  fill_value(link.state, other.state);
  fill_value(link.physical_state, other.physical_state);
  fill_value(link.width, other.width);
  fill_value(link.speed, other.speed);
  fill_value(link.mtu, other.mtu);
  fill_value(link.data_lanes, other.data_lanes);
  fill_value(link.mtu_supported, other.mtu_supported);
  fill_choices(link.widths_enabled, other.widths_enabled);
  fill_choices(link.widths_supported, other.widths_supported);
  fill_choices(link.speeds_enabled, other.speeds_enabled);
  fill_choices(link.speeds_supported, other.speeds_supported);
}

void fill_address_gaps(Address& address, const Address& other) {
  fill_value(address.port_guid, other.port_guid);
  fill_value(address.lid, other.lid);
  if (address.lid == other.lid) fill_value(address.lmc, other.lmc);
  fill_value(address.sm_lid, other.sm_lid);
  fill_value(address.capabilities, other.capabilities);
}

void fill_port(Port& port, const Port& other) {
  if (port.extras->label.empty() && !other.extras->label.empty()) port.extras.edit().label = other.extras->label;
  port.address.change([&](Address& address) { fill_address_gaps(address, other.address); });
  // A link can come or go during a run.
  const bool is_unknown = !port.link->state && !port.link->physical_state;
  if (!is_unknown && port.link->has_link() != other.link->has_link()) return;
  port.link.change([&](LinkEnd& link) { fill_link(link, other.link); });
  for (const auto& [kind, reading] : other.gauges) {
    if (!port.gauges[kind].was_asked()) port.gauges.set(kind, reading);
  }
}

void fill_node(Node& node, const Node& other) {
  if (node.kind == NodeKind::adapter && !other.is_switch() && !node.device_id) node.kind = other.kind;
  fill_value(node.description, other.description);
  fill_value(node.system_guid, other.system_guid);
  fill_value(node.vendor_id, other.vendor_id);
  fill_value(node.device_id, other.device_id);
  fill_value(node.revision, other.revision);
  fill_value(node.managed, other.managed);
  if (!node.is_switch()) fill_value(node.port_count, other.port_count);
  for (Port& port : node.ports) {
    if (const Port* same = other.find_port(port.number)) fill_port(port, *same);
  }
}

std::optional<PortRef> same_place(const Fabric& fabric, const Fabric& other, PortRef ref) {
  if (ref.port != 0) return fabric.find_port(other.key(ref));
  const std::optional<NodeIndex> index = fabric.find(other.node(ref).id);
  return index && fabric.nodes[*index].is_switch() ? std::optional(PortRef{*index, 0}) : std::nullopt;
}

}  // namespace

NodeIndex FabricBuilder::mention(Guid guid) {
  const auto [found, is_new] = index_.try_emplace(guid, static_cast<NodeIndex>(fabric_.nodes.size()));
  if (!is_new) return found->second;
  check_saved_limit(name_, index_.size(), kMostSavedNodes, "nodes");
  fabric_.nodes.push_back({.id = {guid}});
  switch_addresses_.emplace_back();
  is_contested_.push_back(false);
  return found->second;
}

std::optional<NodeIndex> FabricBuilder::find(Guid guid) const {
  const auto found = index_.find(guid);
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

Port& FabricBuilder::port(PortRef ref) {
  if (Port* known = node(ref.node).find_port(ref.port)) return *known;
  check_saved_limit(name_, ++port_count_, kMostSavedPorts, "ports");
  return node(ref.node).ensure_port(ref.port);
}

void FabricBuilder::connect(PortRef a, PortRef b, std::size_t line) {
  const bool is_a_taken = port(a).peer.value_or(b) != b;
  if (!is_a_taken && port(b).peer.value_or(a) == a) return fabric_.connect(a, b);
  const PortRef taken = is_a_taken ? a : b;
  port(b);
  if (is_contested_[taken.node]) return;
  is_contested_[taken.node] = true;
  add_gap({taken, Cause::duplicate_guid,
           fmt::format("line {} cables it to {}, against another line; two nodes may share a GUID", line,
                       fabric_.label(is_a_taken ? b : a))});
}

void FabricBuilder::add_gaps(std::vector<Gap> gaps) { std::ranges::move(gaps, std::back_inserter(fabric_.gaps)); }

void FabricBuilder::complete_switch(NodeIndex index, bool holds_every_link) {
  Node& node = fabric_.nodes[index];
  const PortNumber count =
      std::max<PortNumber>(node.port_count.value_or(0), node.ports.empty() ? 0 : node.ports.back().number);
  if (node.port_count) node.port_count = count;
  node.ports.reserve(count);
  for (unsigned number = 1; number <= count; ++number) {
    Port& each = port({index, static_cast<PortNumber>(number)});
    each.address = switch_addresses_[index];
    if (holds_every_link && !each.peer && !each.link->state && !each.link->physical_state)
      each.link.change([](LinkEnd& link) { link.state = PortState::down; });
  }
}

Fabric FabricBuilder::finish(bool holds_every_link) {
  for (NodeIndex index = 0; index < fabric_.nodes.size(); ++index) {
    Node& node = fabric_.nodes[index];
    if (node.kind == NodeKind::adapter) node.kind = adapter_kind(node.device_id, node.description.value_or(""));
    if (node.is_switch()) complete_switch(index, holds_every_link);
    for (Port& port : node.ports) {
      if (port.peer && !port.link->physical_state && port.link->state != PortState::down)
        port.link.change([](LinkEnd& link) { link.physical_state = PhysicalState::link_up; });
    }
  }
  sort_fabric(fabric_);
  return std::move(fabric_);
}

void report_open_ends(Fabric& fabric) {
  const std::string detail = "the link is up, but the file lacks its far end, which did not answer or was left out";
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    for (const Port& port : fabric.nodes[index].ports) {
      if (port.peer || !port.link->has_link()) continue;
      fabric.gaps.push_back({PortRef{index, port.number}, Cause::not_in_file, detail});
    }
  }
  std::ranges::stable_sort(fabric.gaps, {}, &Gap::at);
}

void fill_in(Fabric& fabric, const Fabric& other) {
  for (Node& node : fabric.nodes) {
    if (const auto same = other.find(node.id)) fill_node(node, other.nodes[*same]);
  }
  if (!fabric.origin && other.origin) fabric.origin = same_place(fabric, other, *other.origin);
}

}  // namespace fabric_inspect::saved
