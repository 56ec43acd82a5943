// The attributes of subnet management. A test compares every field with libibmad's table.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "mad/wire.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::mad {

namespace node_info {
inline constexpr Field kType = bytes_at(2, 1);
inline constexpr Field kPortCount = bytes_at(3, 1);
inline constexpr Field kSystemGuid = bytes_at(4, 8);
inline constexpr Field kGuid = bytes_at(12, 8);
inline constexpr Field kPortGuid = bytes_at(20, 8);
inline constexpr Field kPartitionCap = bytes_at(28, 2);
inline constexpr Field kDeviceId = bytes_at(30, 2);
inline constexpr Field kRevision = bytes_at(32, 4);
inline constexpr Field kEntryPort = bytes_at(36, 1);
inline constexpr Field kVendorId = bytes_at(37, 3);
}  // namespace node_info

namespace switch_info {
inline constexpr Field kLinearTableCap = bytes_at(0, 2);
inline constexpr Field kLinearTableTop = bytes_at(6, 2);
inline constexpr Field kEnhancedPort0 = bits_at(16, 3, 3);
}  // namespace switch_info

namespace port_info {
inline constexpr Field kMKey = bytes_at(0, 8);
inline constexpr Field kGidPrefix = bytes_at(8, 8);
inline constexpr Field kLid = bytes_at(16, 2);
inline constexpr Field kSmLid = bytes_at(18, 2);
inline constexpr Field kCapabilityMask = bytes_at(20, 4);
inline constexpr Field kEntryPort = bytes_at(28, 1);  // not the port that was asked about
inline constexpr Field kWidthEnabled = bytes_at(29, 1);
inline constexpr Field kWidthSupported = bytes_at(30, 1);
inline constexpr Field kWidthActive = bytes_at(31, 1);
inline constexpr Field kState = bits_at(32, 3, 0);
inline constexpr Field kPhysicalState = bits_at(33, 7, 4);
inline constexpr Field kMKeyProtection = bits_at(34, 7, 6);
inline constexpr Field kLmc = bits_at(34, 2, 0);
inline constexpr Field kMtu = bits_at(36, 7, 4);
inline constexpr Field kMtuCap = bits_at(41, 3, 0);
inline constexpr Field kOperationalLanes = bits_at(43, 7, 4);
inline constexpr Field kCapabilityMask2 = bytes_at(60, 2);

/// Speeds outgrew their field twice: LinkSpeed, LinkSpeedExt and LinkSpeedExt2.
using SpeedFields = std::array<Field, 3>;
inline constexpr SpeedFields kSpeedActive{bits_at(35, 7, 4), bits_at(62, 7, 4), bits_at(56, 6, 5)};
inline constexpr SpeedFields kSpeedSupported{bits_at(32, 7, 4), bits_at(62, 3, 0), bits_at(56, 4, 3)};
inline constexpr SpeedFields kSpeedEnabled{bits_at(35, 3, 0), bits_at(63, 4, 0), bits_at(56, 2, 0)};

struct SpeedBit {
  Speed speed;
  std::uint8_t generation;  // which of the three fields
  std::uint8_t bit;
};
inline constexpr auto kSpeedBits = std::to_array<SpeedBit>({{Speed::sdr, 0, 1},
                                                            {Speed::ddr, 0, 2},
                                                            {Speed::qdr, 0, 4},
                                                            {Speed::fdr, 1, 1},
                                                            {Speed::edr, 1, 2},
                                                            {Speed::hdr, 1, 4},
                                                            {Speed::ndr, 1, 8},
                                                            {Speed::xdr, 2, 1}});

/// In the order of Width.
inline constexpr std::array<std::uint8_t, 5> kWidthBits{0x01, 0x10, 0x02, 0x04, 0x08};
}  // namespace port_info

/// Mellanox's ExtendedPortInfo, the only place that tells FDR10 from QDR.
namespace mellanox_port_info {
inline constexpr Field kFdr10Supported = bits_at(7, 0, 0);
inline constexpr Field kFdr10Enabled = bits_at(11, 0, 0);
inline constexpr Field kFdr10Active = bits_at(15, 0, 0);
}  // namespace mellanox_port_info

namespace sm_info {
inline constexpr Field kGuid = bytes_at(0, 8);
inline constexpr Field kSmKey = bytes_at(8, 8);
inline constexpr Field kActivityCount = bytes_at(16, 4);
inline constexpr Field kPriority = bits_at(20, 7, 4);
inline constexpr Field kState = bits_at(20, 3, 0);
}  // namespace sm_info

/// In PortInfo's modifier. Some switches withhold their extended speeds without it.
inline constexpr std::uint32_t kKnowsExtendedSpeeds = 1U << 31;

struct NodeInfo {
  NodeKind kind = NodeKind::adapter;
  PortNumber port_count = 0;
  PortNumber entry_port = 0;  // the port that the request came in by
  Guid guid{};
  Guid system_guid{};
  Guid port_guid{};
  std::uint32_t vendor_id = 0;
  std::uint16_t device_id = 0;
  std::uint32_t revision = 0;
  std::uint16_t partition_slots = 0;
};

/// Nothing where the type or the port numbers are impossible.
std::optional<NodeInfo> decode_node_info(Bytes data);

std::string decode_description(Bytes data);

/// From the values of PortInfo's fields, which files hold too.
Choices<Width> widths_of_mask(std::uint64_t mask);
std::optional<std::uint16_t> mtu_of_code(std::uint64_t code);
std::optional<std::uint8_t> data_lanes_of_code(std::uint64_t code);

/// Meaningful for an adapter's port and a switch's port 0 only. PortInfo holds no port GUID.
Address decode_address(Bytes port_info);

/// `capabilities` are those of the adapter's port, or of the switch's port 0. Without them speeds stay unknown.
LinkEnd decode_link_end(Bytes port_info, const std::optional<Capabilities>& capabilities);

/// Whether a port that reads as QDR might be FDR10.
bool knows_fdr10(std::uint32_t vendor_id, std::uint16_t device_id);
void add_fdr10(LinkEnd& link, Bytes mellanox_port_info);

SubnetManager decode_sm_info(Bytes data, PortRef at);

}  // namespace fabric_inspect::mad
