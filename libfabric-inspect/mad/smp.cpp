#include "mad/smp.hpp"

#include "base/text.hpp"
#include "model/devices.hpp"

namespace fabric_inspect::mad {
namespace {

Choices<Width> widths_in(Bytes data, Field field) { return widths_of_mask(get(data, field)); }

/// How many of the three speed fields are valid.
unsigned speed_generations(Capabilities capabilities) {
  if ((capabilities.mask & capability::kExtendedSpeeds) == 0) return 1;
  return (capabilities.mask2 & capability2::kExtendedSpeeds2) == 0 ? 2 : 3;
}

/// The newest field that is in use decides, so that a speed that is newer than ours is not taken for an older one.
std::optional<Speed> active_speed(Bytes data, unsigned generations) {
  while (generations > 1 && get(data, port_info::kSpeedActive[generations - 1]) == 0) --generations;
  std::optional<Speed> best;
  for (const auto& [speed, generation, bit] : port_info::kSpeedBits) {
    if (generation + 1U == generations && (get(data, port_info::kSpeedActive[generation]) & bit) != 0) best = speed;
  }
  return best;
}

Choices<Speed> speeds_in(Bytes data, const port_info::SpeedFields& fields, unsigned generations) {
  constexpr std::uint64_t extended_speeds_off = 30;
  Choices<Speed> speeds;
  for (const auto& [speed, generation, bit] : port_info::kSpeedBits) {
    const std::uint64_t mask = get(data, fields[generation]);
    if (generation < generations && mask != extended_speeds_off && (mask & bit) != 0) speeds.add(speed);
  }
  return speeds;
}

std::optional<std::uint16_t> mtu_in(Bytes data, Field field) { return mtu_of_code(get(data, field)); }

}  // namespace

std::optional<NodeInfo> decode_node_info(Bytes data) {
  NodeInfo info{.port_count = get<PortNumber>(data, node_info::kPortCount),
                .entry_port = get<PortNumber>(data, node_info::kEntryPort),
                .guid = get<Guid>(data, node_info::kGuid),
                .system_guid = get<Guid>(data, node_info::kSystemGuid),
                .port_guid = get<Guid>(data, node_info::kPortGuid),
                .vendor_id = get<std::uint32_t>(data, node_info::kVendorId),
                .device_id = get<std::uint16_t>(data, node_info::kDeviceId),
                .revision = get<std::uint32_t>(data, node_info::kRevision),
                .partition_slots = get<std::uint16_t>(data, node_info::kPartitionCap)};
  switch (get(data, node_info::kType)) {
    case 1: info.kind = adapter_kind(info.device_id, {}); break;
    case 2: info.kind = NodeKind::switch_; break;
    case 3: info.kind = NodeKind::router; break;
    default: return std::nullopt;
  }
  const bool has_that_port =
      info.entry_port <= info.port_count && (info.entry_port > 0 || info.kind == NodeKind::switch_);
  if (info.port_count == 0 || info.port_count == 255 || !has_that_port) return std::nullopt;
  return info;
}

std::string decode_description(Bytes data) { return printable(text_in(data.first(64))); }

Choices<Width> widths_of_mask(std::uint64_t mask) {
  Choices<Width> widths;
  for (const Width width : values_of<Width>()) {
    if ((mask & port_info::kWidthBits[static_cast<std::size_t>(width)]) != 0) widths.add(width);
  }
  return widths;
}

std::optional<std::uint8_t> data_lanes_of_code(std::uint64_t code) {
  constexpr std::array<std::uint8_t, 5> lanes{1, 2, 4, 8, 15};
  return code >= 1 && code <= lanes.size() ? std::optional(lanes[code - 1]) : std::nullopt;
}

std::optional<std::uint16_t> mtu_of_code(std::uint64_t code) {
  return code >= 1 && code <= 5 ? std::optional(static_cast<std::uint16_t>(128U << code)) : std::nullopt;
}

Address decode_address(Bytes port_info) {
  Capabilities capabilities{.mask = get<std::uint32_t>(port_info, port_info::kCapabilityMask)};
  if ((capabilities.mask & capability::kHasMask2) != 0) {
    capabilities.mask2 = get<std::uint16_t>(port_info, port_info::kCapabilityMask2);
  }
  return {.lid = assigned_lid(get(port_info, port_info::kLid)),
          .lmc = get<std::uint8_t>(port_info, port_info::kLmc),
          .sm_lid = assigned_lid(get(port_info, port_info::kSmLid)),
          .capabilities = capabilities};
}

LinkEnd decode_link_end(Bytes port_info, const std::optional<Capabilities>& capabilities) {
  const unsigned generations = capabilities ? speed_generations(*capabilities) : 0;
  LinkEnd link{.state = port_state_from(get(port_info, port_info::kState)),
               .physical_state = physical_state_from(get(port_info, port_info::kPhysicalState)),
               .mtu_supported = mtu_in(port_info, port_info::kMtuCap),
               .widths_enabled = widths_in(port_info, port_info::kWidthEnabled),
               .widths_supported = widths_in(port_info, port_info::kWidthSupported),
               .speeds_enabled = speeds_in(port_info, port_info::kSpeedEnabled, generations),
               .speeds_supported = speeds_in(port_info, port_info::kSpeedSupported, generations)};
  if (link.is_up()) {
    link.width = widths_in(port_info, port_info::kWidthActive).best();
    link.speed = active_speed(port_info, generations);
    link.mtu = mtu_in(port_info, port_info::kMtu);
    link.data_lanes = data_lanes_of_code(get(port_info, port_info::kOperationalLanes));
  }
  return link;
}

bool knows_fdr10(std::uint32_t vendor_id, std::uint16_t device_id) {
  const auto within = [&](unsigned first, unsigned last) { return first <= device_id && device_id <= last; };
  if (vendor_id == kBullVendor && within(0x1B02, 0x1BF0)) return true;
  // ConnectX-3 to ConnectX-6, BlueField, and SwitchX to Quantum.
  return is_mellanox_silicon(vendor_id, device_id) &&
         (within(0x1003, 0x101B) || within(0xA2D0, 0xA2D2) || within(0xC738, 0xD2F0));
}

void add_fdr10(LinkEnd& link, Bytes mellanox_port_info) {
  if (get<bool>(mellanox_port_info, mellanox_port_info::kFdr10Supported)) link.speeds_supported.add(Speed::fdr10);
  if (get<bool>(mellanox_port_info, mellanox_port_info::kFdr10Enabled)) link.speeds_enabled.add(Speed::fdr10);
  if (get<bool>(mellanox_port_info, mellanox_port_info::kFdr10Active)) link.speed = Speed::fdr10;
}

SubnetManager decode_sm_info(Bytes data, PortRef at) {
  const std::uint64_t state = get(data, sm_info::kState);
  return {.at = at,
          .state = state <= 3 ? std::optional(static_cast<ManagerState>(state)) : std::nullopt,
          .priority = get<std::uint8_t>(data, sm_info::kPriority),
          .activity_count = get<std::uint32_t>(data, sm_info::kActivityCount)};
}

}  // namespace fabric_inspect::mad
