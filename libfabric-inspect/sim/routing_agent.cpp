// As with the other tables, what the truth holds is served as it is, and else what a subnet manager's defaults give.
#include <algorithm>

#include "mad/routing_attributes.hpp"
#include "routing/multicast.hpp"
#include "sim/agents.hpp"

namespace fabric_inspect::sim {

namespace {

std::vector<PortNumber> ports_of_group(Subnet& subnet, NodeIndex at, Lid group) {
  const Node& node = subnet.truth().nodes[at];
  if (!node.multicast)
    return raw(group) == kFirstMulticastLid ? subnet.routing().broadcast_ports(at) : std::vector<PortNumber>{};
  const std::span<const PortNumber> ports = routing::multicast_ports(node, group);
  return {ports.begin(), ports.end()};
}

/// From Switch-IB on, chips announce both features.
AdaptiveRouting adaptive_routing_of(const Node& node) {
  const auto is_fast = [](const Port& port) { return port.link->speeds_supported.best() >= Speed::edr; };
  return node.adaptive_routing.value_or({.is_supported = node.is_switch() && std::ranges::any_of(node.ports, is_fast)});
}

}  // namespace

void put_multicast_extent(const Node& node, mad::MutableBytes switch_info) {
  const bool has_groups = node.multicast && !node.multicast->empty();
  mad::put(switch_info, mad::multicast_table::kCapacity, 8192);
  if ((node.ports.front().address->capabilities.value_or(Capabilities{}).mask & mad::multicast_table::kHasTop) != 0)
    mad::put(switch_info, mad::multicast_table::kTop,
             (has_groups ? raw(node.multicast->rbegin()->first) : kFirstMulticastLid) | 0x1F);
}

Status answer_multicast_table(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  using namespace mad::multicast_table;
  const Node& node = subnet.truth().node(question.entry);
  if (!node.is_switch()) return mad::status::kUnsupported;
  const unsigned position = question.modifier >> 28, block = question.modifier % kMostBlocks;
  if (position > node.ports.back().number / kPortsInMask) return mad::status::kBadField;
  for (unsigned i = 0; i < kLidsInBlock; ++i) {
    unsigned mask = 0;
    for (const PortNumber port :
         ports_of_group(subnet, question.entry.node, static_cast<Lid>(kFirstMulticastLid + block * kLidsInBlock + i)))
      mask |= port / kPortsInMask == position ? 1U << port % kPortsInMask : 0;
    mad::put(data, mad::bytes_at(2 * i, 2), mask);
  }
  return 0;
}

Status answer_lane_table(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  const Node& node = subnet.truth().node(question.entry);
  const std::pair ports(static_cast<PortNumber>(question.modifier >> 8), static_cast<PortNumber>(question.modifier));
  const Port* exit = node.find_port(node.is_switch() ? ports.second : question.entry.port);
  if (exit == nullptr) return mad::status::kBadField;
  const bool is_planted = node.lane_tables && node.lane_tables->contains(ports);
  for (unsigned level = 0; level < LaneTable().size(); ++level)
    mad::put(data, mad::lane_of_level(level),
             is_planted ? node.lane_tables->at(ports)[level] : level % exit->link->data_lanes.value_or(1));
  return 0;
}

std::uint32_t routing_capabilities(const Node& node) {
  constexpr std::uint32_t as_quantum2 = 0x5;
  return adaptive_routing_of(node).is_supported ? as_quantum2 : 0;
}

Status answer_adaptive_routing(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  using namespace mad::adaptive_routing;
  const AdaptiveRouting state = adaptive_routing_of(subnet.truth().node(question.entry));
  if (!state.is_supported) return mad::status::kUnsupported;
  if (question.attribute == mad::kPrivateTableInfo.id) {
    mad::put(data, kPrivateMode, state.has_private_tables);
    return 0;
  }
  mad::put(data, kIsOn, state.is_on);
  mad::put(data, kIsByLevel, state.service_levels != UINT16_MAX);
  if (state.service_levels != UINT16_MAX) mad::put(data, kLevels, state.service_levels);
  return 0;
}

Status answer_subnet_admin(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  using namespace mad::subnet_admin;
  const auto is_here = [&](const SubnetManager& manager) { return manager.at.node == question.entry.node; };
  if (std::ranges::none_of(subnet.truth().masters(), is_here) ||
      subnet.behaviour_of(question.entry.node).is_manager_hung)
    return std::nullopt;
  const bool is_of_group = question.attribute == mad::kMemberRecord.id;
  if (!is_of_group && question.attribute != mad::kPathRecord.id) return std::nullopt;
  const Lid source = is_of_group ? Lid{0} : mad::get<Lid>(question.payload, kPathSource);
  const auto destination = mad::get<Lid>(question.payload, is_of_group ? kGroupLid : kPathDestination);
  if (!is_of_group && (!subnet.routing().owner(source) || !subnet.routing().owner(destination))) return kNoRecords;

  std::ranges::copy(question.payload.first(kShortestRecord), data.begin());
  const auto planted = subnet.truth().service_levels.find({source, destination});
  mad::put(data, is_of_group ? kGroupLevel : kPathLevel,
           planted == subnet.truth().service_levels.end() ? 0 : planted->second);
  return 0;
}

}  // namespace fabric_inspect::sim
