// What a device id says about the silicon.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fabric_inspect {

inline constexpr std::uint32_t kMellanoxVendor = 0x0002C9;
inline constexpr std::uint32_t kBullVendor = 0x00119F;
inline constexpr std::uint16_t kAggregationNodeDevice = 0xCF09;
inline constexpr std::string_view kAggregationNodeDescription = "Mellanox Technologies Aggregation Node";

struct DeviceModel {
  std::uint16_t first_id;  // NodeInfo's DeviceID, which is the PCI id
  std::uint16_t last_id;
  std::string_view name;
  std::uint16_t hardware_id = 0;  // names the chip in firmware images; 0 where unknown
};

/// Mellanox's devices.
std::span<const DeviceModel> device_models();

/// Resellers change the vendor id and keep the device id, so only makers of other silicon are ruled out.
const DeviceModel* find_model(std::uint32_t vendor_id, std::uint16_t device_id);

/// "ConnectX-6", or the id in hexadecimal.
std::string model_name(std::uint32_t vendor_id, std::uint16_t device_id);

/// Whether Mellanox's own attributes may be sent to it. Others can use the same numbers for something else.
bool is_mellanox_silicon(std::uint32_t vendor_id, std::uint16_t device_id);

/// The router within a switch chip, from Switch-IB on.
inline constexpr std::uint16_t kSwitchRouterDevice = 0xC839;

constexpr bool is_quantum3(std::optional<std::uint16_t> device_id) {
  return device_id == 0xD2F4 || device_id == 0xD2F6;
}

}  // namespace fabric_inspect
