#include "support/fabric_builder.hpp"

#include <stdexcept>

#include "model/devices.hpp"

namespace fabric_inspect::test {
namespace {

Address address_of(NodeIndex index, const Node& node, PortNumber port) {
  return {
      .port_guid = Guid{raw(node.id.guid) + (node.is_switch() ? 0 : port)}, .lid = assigned_lid(index + 1), .lmc = 0};
}

PortNumber first_free_port(const Node& node, PortNumber after = 0) {
  PortNumber number = after + 1;
  while (node.find_port(number) != nullptr && node.find_port(number)->peer) ++number;
  return number;
}

}  // namespace

Node& FabricBuilder::add(NodeKind kind, const std::string& description) {
  const Guid guid{(fabric.nodes.size() + 1) << 8};
  return fabric.nodes.emplace_back(Node{.id = {guid},
                                        .kind = kind,
                                        .system_guid = guid,
                                        .vendor_id = kMellanoxVendor,
                                        .device_id = kind == NodeKind::switch_ ? 0xD2F0 : 0x101B,
                                        .port_count = 1,
                                        .description = description});
}

NodeIndex FabricBuilder::add_switch(const std::string& description, PortNumber ports) {
  const auto index = static_cast<NodeIndex>(fabric.nodes.size());
  Node& node = add(NodeKind::switch_, description);
  node.port_count = ports;
  node.managed = false;
  for (PortNumber number = 1; number <= ports; ++number) {
    node.ports.push_back({.number = number,
                          .address = address_of(index, node, number),
                          .link = LinkEnd{.state = PortState::down, .physical_state = PhysicalState::polling}});
  }
  return index;
}

NodeIndex FabricBuilder::add_adapter(const std::string& description) {
  add(NodeKind::adapter, description);
  return static_cast<NodeIndex>(fabric.nodes.size() - 1);
}

Link FabricBuilder::cable(NodeIndex a, NodeIndex b, LinkRate rate) {
  const PortNumber first = first_free_port(fabric.nodes[a]);
  return cable({a, first}, {b, first_free_port(fabric.nodes[b], a == b ? first : 0)}, rate);
}

Link FabricBuilder::cable(PortRef a, PortRef b, LinkRate rate) {
  fabric.connect(a, b);
  for (const PortRef end : {a, b}) {
    Node& node = fabric.nodes[end.node];
    node.port_count = node.ports.back().number;
    fabric.port(end).address = address_of(end.node, node, end.port);
    fabric.port(end).link = LinkEnd{PortState::active, PhysicalState::link_up, rate.width, rate.speed};
  }
  return a < b ? Link{a, b} : Link{b, a};
}

Fabric FabricBuilder::build() const {
  Fabric built = fabric;
  for (NodeIndex index = 0; index < built.nodes.size() && !built.origin; ++index) {
    const Node& node = built.nodes[index];
    if (!node.is_switch() && !node.ports.empty()) built.origin = PortRef{index, node.ports.front().number};
  }
  sort_fabric(built);
  return built;
}

NodeIndex index_of(const Fabric& fabric, std::string_view label) {
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (fabric.nodes[index].label() == label) return index;
  }
  throw std::out_of_range("no node is called " + std::string(label));
}

}  // namespace fabric_inspect::test
