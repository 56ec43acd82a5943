// Mellanox's GeneralInfo, in the vendor class. Offsets count from the attribute, which follows the key.
#pragma once

#include <array>
#include <cstdint>

#include "mad/wire.hpp"
#include "model/firmware.hpp"

namespace fabric_inspect::mad {

namespace general_info {
inline constexpr Field kHardwareRevision = bytes_at(0, 2);
inline constexpr Field kDeviceId = bytes_at(2, 2);
inline constexpr Field kHardwareId = bytes_at(10, 2);
inline constexpr Field kUptime = bytes_at(28, 4);
inline constexpr Field kMonth = bytes_at(40, 1);
inline constexpr Field kDay = bytes_at(41, 1);
inline constexpr Field kYear = bytes_at(42, 2);
inline constexpr std::size_t kPsidOffset = 48;
inline constexpr std::size_t kPsidSize = 16;

using VersionFields = std::array<Field, 3>;
inline constexpr VersionFields kShortVersion{bytes_at(33, 1), bytes_at(34, 1), bytes_at(35, 1)};
inline constexpr VersionFields kExtendedVersion{bytes_at(68, 4), bytes_at(72, 4), bytes_at(76, 4)};
}  // namespace general_info

Firmware decode_general_info(Bytes data);
bool announces_register_gets(Bytes data);

/// The SMP of the same name has a capability mask of its own, in this block.
inline constexpr std::uint32_t kSmpCapabilityBlock = 4;
bool announces_cable_info(Bytes capability_block);

}  // namespace fabric_inspect::mad
