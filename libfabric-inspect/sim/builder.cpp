#include "sim/builder.hpp"

#include <algorithm>

#include "mad/routing_attributes.hpp"
#include "model/devices.hpp"

namespace fabric_inspect::sim {
namespace {

constexpr NodeIndex kUptimes = 3600;

Capabilities capabilities_for(Speed best, bool is_switch) {
  constexpr std::uint16_t half_width = 0x10, hdr = 0x20, ndr = 0x400, xdr = 0x1000;
  Capabilities capabilities{.mask = 0x0010'0848};  // vendor class, system image GUID, SL mapping, traps
  if (best >= Speed::fdr) capabilities.mask |= capability::kExtendedSpeeds;
  if (best >= Speed::hdr) {
    capabilities.mask |= capability::kHasMask2;
    capabilities.mask2 = capability2::kPortInfoExtended | half_width | hdr;
  }
  if (best >= Speed::hdr && is_switch) capabilities.mask |= mad::multicast_table::kHasTop;
  if (best >= Speed::ndr) capabilities.mask2 |= ndr;
  if (best >= Speed::xdr) capabilities.mask2 |= capability2::kExtendedSpeeds2 | xdr;
  return capabilities;
}

LinkEnd uncabled_end(Speed best) {
  LinkEnd link{.state = PortState::down, .physical_state = PhysicalState::polling, .mtu_supported = 4096};
  link.widths_supported = {Width::x1, Width::x4};
  if (best >= Speed::hdr) link.widths_supported.add(Width::x2);
  for (const Speed speed : values_of<Speed>()) {
    if (speed <= best && speed != Speed::fdr10) link.speeds_supported.add(speed);
  }
  link.widths_enabled = link.widths_supported;
  link.speeds_enabled = link.speeds_supported;
  return link;
}

}  // namespace

NodeIndex Builder::add(const Product& product, std::string description) {
  const auto index = static_cast<NodeIndex>(fabric.nodes.size());
  const Guid guid{raw(base_) + (index + 1ULL) * 0x100};
  const DeviceModel* model = find_model(kMellanoxVendor, product.device_id);
  Node& node = fabric.nodes.emplace_back(Node{.id = {guid},
                                              .kind = product.kind,
                                              .system_guid = guid,
                                              .vendor_id = kMellanoxVendor,
                                              .device_id = product.device_id,
                                              .revision = 0xA0,
                                              .port_count = product.ports,
                                              .description = std::move(description)});
  if (!product.psid.empty()) {
    const Firmware firmware{.version = product.firmware,
                            .psid = std::string(product.psid),
                            .date = "2024-07-21",
                            .uptime_seconds = (node.is_switch() ? 212U : 9U) * 86400 + index % kUptimes,
                            .hardware_id = model ? std::optional(model->hardware_id) : std::nullopt,
                            .hardware_revision = 0xA0};
    // Copies of a Reading share its value.
    const Node* alike = index >= kUptimes ? &fabric.nodes[index - kUptimes] : nullptr;
    node.firmware = alike != nullptr && alike->firmware && *alike->firmware == firmware ? alike->firmware : firmware;
  }
  products_.push_back(product);
  if (node.is_switch()) {
    node.managed = false;
    node.ports.reserve(product.ports);
    for (unsigned number = 1; number <= product.ports; ++number) ensure_port({index, static_cast<PortNumber>(number)});
  }
  return index;
}

Port& Builder::ensure_port(PortRef ref) {
  Node& node = fabric.nodes[ref.node];
  if (Port* known = node.find_port(ref.port)) return *known;
  const Speed best = products_[ref.node].speed;
  const Guid port_guid{raw(node.id.guid) + (node.is_switch() || node.port_count == 1 ? 0 : ref.port)};
  return node.ensure_port(ref.port) = {
             .number = ref.port,
             .address =
                 Address{.port_guid = port_guid, .lmc = 0, .capabilities = capabilities_for(best, node.is_switch())},
             .link = uncabled_end(best)};
}

void Builder::add_aggregation_node(NodeIndex inside) {
  const Product around = products_[inside];
  const NodeIndex index =
      add({NodeKind::aggregation, kAggregationNodeDevice, 1, around.speed}, std::string(kAggregationNodeDescription));
  fabric.nodes[index].system_guid = fabric.nodes[inside].system_guid;
  cable(PortRef{inside, around.ports}, PortRef{index, 1});
}

Link Builder::cable(PortRef a, PortRef b, std::optional<LinkRate> rate) {
  if (!rate) rate = LinkRate{Width::x4, std::min(products_[a.node].speed, products_[b.node].speed)};
  const auto bring_up = [&](LinkEnd& link) {
    link.state = PortState::init;
    link.physical_state = PhysicalState::link_up;
    link.width = rate->width;
    link.speed = rate->speed;
    link.mtu = 4096;
    link.data_lanes = 4;
    // Only a port that reads as QDR is asked about FDR10.
    if (rate->speed != Speed::fdr10) return;
    link.speeds_enabled.add(Speed::fdr10);
    link.speeds_supported.add(Speed::fdr10);
  };
  for (const PortRef end : {a, b}) ensure_port(end).link.change(bring_up);
  fabric.connect(a, b);
  return {std::min(a, b), std::max(a, b)};
}

Link Builder::cable(NodeIndex a, NodeIndex b, std::optional<LinkRate> rate) {
  const auto first_free = [&](NodeIndex index, PortNumber after) {
    for (PortNumber number = after + 1;; ++number) {
      const Port* port = fabric.nodes[index].find_port(number);
      if (port == nullptr || !port->peer) return PortRef{index, number};
    }
  };
  const PortRef first = first_free(a, 0);
  return cable(first, first_free(b, a == b ? first.port : 0), rate);
}

void Builder::join_planes(NodeIndex adapter) {
  for (Port& port : fabric.nodes[adapter].ports) port.address.edit().port_guid = fabric.nodes[adapter].id.guid;
}

void Builder::add_manager(PortRef at, ManagerState state, std::uint8_t priority) {
  for (Port& port : fabric.nodes[at.node].ports) {
    if (at.port == 0 || at.port == port.number) port.address.edit().capabilities->mask |= capability::kIsSm;
  }
  fabric.managers->push_back({at, state, priority, state == ManagerState::master ? 1'852'411U : 90'210U});
}

Fabric Builder::finish(PortRef origin) {
  if (origin.port != 0) ensure_port(origin);
  fabric.origin = origin;
  std::ranges::sort(*fabric.managers, {}, &SubnetManager::at);
  if (!fabric.masters().empty()) configure_subnet(fabric);
  return std::move(fabric);
}

void configure_subnet(Fabric& fabric, Lid first) {
  unsigned next = raw(first);
  for (Node& node : fabric.nodes) {
    const Port* previous = nullptr;
    for (Port& port : node.ports) {
      const bool shares_lid = previous != nullptr && previous->address->port_guid == port.address->port_guid;
      const std::optional<Lid> lid = shares_lid ? previous->address->lid : assigned_lid(next++);
      port.address.change([&](Address& address) { address.lid = lid; });
      if (port.link->is_up()) port.link.change([](LinkEnd& link) { link.state = PortState::active; });
      previous = &port;
    }
  }
  const PortRef master = fabric.masters().front().at;
  const auto master_lid = master.port == 0 ? fabric.node(master).lid() : fabric.port(master).address->lid;
  for (Node& node : fabric.nodes) {
    for (Port& port : node.ports) port.address.change([&](Address& address) { address.sm_lid = master_lid; });
  }
}

}  // namespace fabric_inspect::sim
