#include <algorithm>
#include <bit>

#include "mad/smp.hpp"
#include "model/devices.hpp"
#include "sim/agents.hpp"

namespace fabric_inspect::sim {
namespace {

using mad::MutableBytes;
using mad::put;

/// A switch's is on every port but port 0, which the model does not hold.
const Address& address_at(const Node& node, PortNumber number) {
  return (node.is_switch() ? node.ports.front() : *node.find_port(number)).address;
}

void put_node_info(const Node& node, PortNumber entry, MutableBytes data) {
  using namespace mad::node_info;
  data[0] = data[1] = 1;  // base and class version
  put(data, kType, node.is_switch() ? 2 : node.kind == NodeKind::router ? 3 : 1);
  put(data, kPortCount, node.port_count.value_or(node.ports.back().number));
  put(data, kSystemGuid, node.system_guid.value_or(Guid{0}));
  put(data, kGuid, node.id.guid);
  put(data, kPortGuid, address_at(node, entry).port_guid.value_or(node.id.guid));
  put(data, kPartitionCap, partition_slots(node));
  put(data, kDeviceId, node.device_id.value_or(0));
  put(data, kRevision, node.revision.value_or(0));
  put(data, kEntryPort, entry);
  put(data, kVendorId, node.vendor_id.value_or(0));
}

void put_widths(MutableBytes data, mad::Field field, Choices<Width> widths) {
  unsigned mask = 0;
  for (const Width width : values_of<Width>()) {
    if (widths.has(width)) mask |= mad::port_info::kWidthBits[static_cast<std::size_t>(width)];
  }
  put(data, field, mask);
}

void put_speeds(MutableBytes data, const mad::port_info::SpeedFields& fields, Choices<Speed> speeds) {
  // The oldest field says QDR for everything faster.
  if (speeds.best() > Speed::qdr) speeds.add(Speed::qdr);
  for (const auto& [speed, generation, bit] : mad::port_info::kSpeedBits) {
    if (speeds.has(speed)) put(data, fields[generation], mad::get(data, fields[generation]) | bit);
  }
}

void put_link_end(const LinkEnd& link, MutableBytes data) {
  using namespace mad::port_info;
  const auto mtu_code = [](std::optional<std::uint16_t> bytes) { return bytes ? std::bit_width(*bytes / 256U) : 0; };
  put(data, kState, static_cast<unsigned>(link.state.value_or(PortState::down)) + 1);
  put(data, kPhysicalState, static_cast<unsigned>(link.physical_state.value_or(PhysicalState::polling)) + 1);
  put(data, kMtu, mtu_code(link.mtu));
  if (link.data_lanes) put(data, kOperationalLanes, std::bit_width(*link.data_lanes - 1U) + 1);
  put(data, kMtuCap, mtu_code(link.mtu_supported));
  put_widths(data, kWidthEnabled, link.widths_enabled);
  put_widths(data, kWidthSupported, link.widths_supported);
  put_speeds(data, kSpeedEnabled, link.speeds_enabled);
  put_speeds(data, kSpeedSupported, link.speeds_supported);
  // A port that is down still reports some rate.
  put_widths(data, kWidthActive, {link.width.value_or(Width::x4)});
  put_speeds(data, kSpeedActive, {link.speed.value_or(Speed::sdr)});
}

void put_address(const Address& address, MutableBytes data) {
  using namespace mad::port_info;
  const Capabilities capabilities = address.capabilities.value_or(Capabilities{capability::kExtendedSpeeds});
  put(data, kGidPrefix, 0xFE80000000000000);
  put(data, kLid, address.lid.value_or(Lid{0}));
  put(data, kLmc, address.lmc.value_or(0));
  put(data, kSmLid, address.sm_lid.value_or(Lid{0}));
  put(data, kCapabilityMask, capabilities.mask);
  put(data, kCapabilityMask2, capabilities.mask2);
}

/// The port that a modifier names. To an adapter, 0 means the one that the request came in by.
const Port* port_asked_about(const Node& node, const Question& question) {
  const auto number = static_cast<PortNumber>(question.modifier);
  return node.find_port(number == 0 && !node.is_switch() ? question.entry.port : number);
}

Status put_port_info(Subnet& subnet, const Question& question, MutableBytes data) {
  const Node& node = subnet.truth().node(question.entry);
  const Port* port = port_asked_about(node, question);
  const bool is_port_0 = node.is_switch() && static_cast<PortNumber>(question.modifier) == 0;
  if (port == nullptr && !is_port_0) return mad::status::kBadField;

  put(data, mad::port_info::kEntryPort, question.entry.port);
  put_link_end(is_port_0 ? LinkEnd{PortState::active, PhysicalState::link_up} : *port->link, data);
  if (is_port_0 || !node.is_switch()) {
    put_address(address_at(node, is_port_0 ? 0 : port->number), data);
    const Behaviour& device = subnet.behaviour_of(question.entry.node);
    put(data, mad::port_info::kMKey, device.m_key);
    put(data, mad::port_info::kMKeyProtection, device.m_key != 0 && device.checks_m_key ? 2 : 0);
  }
  return 0;
}

Status put_fdr10(const Node& node, const Question& question, MutableBytes data) {
  using namespace mad::mellanox_port_info;
  if (!is_mellanox_silicon(node.vendor_id.value_or(0), node.device_id.value_or(0))) return mad::status::kUnsupported;
  const Port* port = port_asked_about(node, question);
  if (port == nullptr) return mad::status::kBadField;
  put(data, kFdr10Supported, port->link->speeds_supported.has(Speed::fdr10));
  put(data, kFdr10Enabled, port->link->speeds_enabled.has(Speed::fdr10));
  put(data, kFdr10Active, port->link->speed == Speed::fdr10);
  return 0;
}

Status put_fec_mode(const Node& node, const Question& question, MutableBytes data) {
  constexpr unsigned low_latency = 3, reed_solomon_544 = 4;
  const Port* port = port_asked_about(node, question);
  if (port == nullptr) return mad::status::kBadField;
  put(data, mad::port_info_extended::kHasFec, true);
  put(data, mad::port_info_extended::kFecMode,
      port->link->speed >= Speed::hdr   ? reed_solomon_544
      : port->link->speed == Speed::edr ? low_latency
                                        : 0);
  return 0;
}

Status put_sm_info(Subnet& subnet, PortRef entry, MutableBytes data) {
  using namespace mad::sm_info;
  const Fabric& truth = subnet.truth();
  const Node& node = truth.node(entry);
  if (!truth.managers || subnet.behaviour_of(entry.node).is_manager_hung) return std::nullopt;
  const PortRef at{entry.node, node.is_switch() ? PortNumber{0} : entry.port};
  const auto manager = std::ranges::find(*truth.managers, at, &SubnetManager::at);
  if (manager == truth.managers->end() || !manager->state) return std::nullopt;
  put(data, kGuid, address_at(node, entry.port).port_guid.value_or(node.id.guid));
  put(data, kSmKey, 1);  // OpenSM's default
  put(data, kActivityCount, manager->activity_count.value_or(0));
  put(data, kPriority, manager->priority.value_or(0));
  put(data, kState, *manager->state);
  return 0;
}

}  // namespace

Status answer_smp(Subnet& subnet, const Question& question, MutableBytes data) {
  const Node& node = subnet.truth().node(question.entry);
  switch (question.attribute) {
    case mad::kNodeInfo.id: put_node_info(node, question.entry.port, data); return 0;
    case mad::kNodeDescription.id:
      if (node.description) node.description->copy(reinterpret_cast<char*>(data.data()), data.size());
      return 0;
    case mad::kSwitchInfo.id:
      if (!node.is_switch()) return mad::status::kUnsupported;
      put(data, mad::switch_info::kLinearTableCap, 0xC000);
      put(data, mad::switch_info::kLinearTableTop, subnet.routing().highest_lid());
      put_multicast_extent(node, data);
      put(data, mad::switch_info::kEnhancedPort0, node.managed.value_or(false));
      return 0;
    case mad::kLinearForwardingTable.id: return answer_forwarding_table(subnet, question, data);
    case mad::kMulticastForwardingTable.id: return answer_multicast_table(subnet, question, data);
    case mad::kLaneTable.id: return answer_lane_table(subnet, question, data);
    case mad::kAdaptiveRoutingInfo.id:
    case mad::kPrivateTableInfo.id: return answer_adaptive_routing(subnet, question, data);
    case mad::kPKeyTable.id: return answer_partition_table(subnet, question, data);
    case mad::kPortInfo.id: return put_port_info(subnet, question, data);
    case mad::kMellanoxPortInfo.id: return put_fdr10(node, question, data);
    case mad::kPortInfoExtended.id: return put_fec_mode(node, question, data);
    case mad::kMellanoxGeneralInfo.id: return answer_smp_capabilities(subnet, question, data);
    case mad::kCableInfo.id: return answer_cable_info(subnet, question, data);
    case mad::kSmInfo.id: return put_sm_info(subnet, question.entry, data);
    default: return mad::status::kUnsupported;
  }
}

}  // namespace fabric_inspect::sim
