// Multicast tables, lane tables, adaptive routing, and the subnet administrator's records that hold an SL.
#pragma once

#include <cstdint>
#include <optional>

#include "mad/wire.hpp"
#include "model/switch_tables.hpp"

namespace fabric_inspect::mad {

namespace multicast_table {
inline constexpr unsigned kLidsInBlock = 32;
inline constexpr unsigned kPortsInMask = 16;
inline constexpr unsigned kMostBlocks = 512;
/// In SwitchInfo.
inline constexpr Field kCapacity = bytes_at(4, 2);
inline constexpr Field kTop = bytes_at(18, 2);
/// In port 0's CapabilityMask.
inline constexpr std::uint32_t kHasTop = 1U << 30;

/// Each position holds 16 ports.
constexpr std::uint32_t modifier(unsigned block, unsigned position) { return position << 28 | block; }
}  // namespace multicast_table

/// Adds the ports of one block and position, in order.
void decode_multicast_block(Bytes data, unsigned block, unsigned position, MulticastTable& into);

constexpr std::uint32_t lane_table_modifier(PortNumber entry, PortNumber exit) {
  return std::uint32_t{entry} << 8 | exit;
}
constexpr Field lane_of_level(unsigned level) {
  return level % 2 == 0 ? bits_at(level / 2, 7, 4) : bits_at(level / 2, 3, 0);
}
LaneTable decode_lane_table(Bytes data);

/// The layouts are from NVIDIA's open headers. That modifier 0 gives the present state is not confirmed.
namespace adaptive_routing {
/// In the capability block of the GeneralInfo SMP.
inline constexpr Field kCapabilities = bytes_at(0, 4);
inline constexpr std::uint32_t kKnowsPrivateTables = 0x1;
inline constexpr std::uint32_t kKnowsAdaptiveRouting = 0x6;  // either bit
/// In ARInfo.
inline constexpr Field kIsByLevel = bits_at(0, 4, 4);
inline constexpr Field kIsOn = bits_at(3, 0, 0);
inline constexpr Field kLevels = bytes_at(8, 2);
/// In PrivateLFTInfo; 0 means none.
inline constexpr Field kPrivateMode = bytes_at(3, 1);
}  // namespace adaptive_routing

void decode_adaptive_routing(Bytes ar_info, AdaptiveRouting& into);

/// A record follows the header of its class.
namespace subnet_admin {
inline constexpr Field kComponentMask = bytes_at(48, 8);
inline constexpr std::size_t kShortestRecord = 56;

inline constexpr std::uint64_t kByBothLids = 0x30;
inline constexpr Field kPathDestination = bytes_at(40, 2);
inline constexpr Field kPathSource = bytes_at(42, 2);
inline constexpr Field kPathLevel = bits_at(53, 3, 0);

inline constexpr std::uint64_t kByGroupLid = 0x8;
inline constexpr Field kGroupLid = bytes_at(36, 2);
inline constexpr Field kGroupLevel = bits_at(44, 7, 4);

inline constexpr std::uint16_t kNoRecords = 0x0300;
}  // namespace subnet_admin

/// A path, or with source 0 a multicast group.
struct LevelQuery {
  Lid source{};
  Lid destination{};

  bool is_of_group() const { return source == Lid{0}; }
};

void encode_query(LevelQuery query, Mad& mad);
/// Nothing where the record is another one.
std::optional<ServiceLevel> decode_level(LevelQuery query, Bytes record);

}  // namespace fabric_inspect::mad
