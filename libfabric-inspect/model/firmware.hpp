#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fabric_inspect {

/// Comparable only within one PSID: the major number names the chip.
struct FirmwareVersion {
  std::uint32_t major = 0;
  std::uint32_t minor = 0;
  std::uint32_t subminor = 0;
  friend auto operator<=>(const FirmwareVersion&, const FirmwareVersion&) = default;
};

/// In order of release, which is that of the numbers except on Connect-IB.
bool is_newer(FirmwareVersion a, FirmwareVersion b);

/// As mstflint prints it: "9.2.8000", "28.33.0751", "11.0200.0120".
std::string to_string(FirmwareVersion version);

/// Three decimal numbers, padded or not.
std::optional<FirmwareVersion> parse_firmware_version(std::string_view text);

/// "2024-07-21" from binary-coded decimal fields; nothing where they are no date.
std::optional<std::string> date_from_bcd(std::uint32_t year, std::uint32_t month, std::uint32_t day);

/// What a device runs now. A burnt image shows here only after a reset.
struct Firmware {
  FirmwareVersion version;
  std::string psid;  // empty where the device has none
  std::optional<std::string> date;
  std::optional<std::uint32_t> uptime_seconds;
  std::optional<std::uint16_t> hardware_id;  // reserved on old devices: DeviceModel has theirs
  std::optional<std::uint16_t> hardware_revision;
  friend bool operator==(const Firmware&, const Firmware&) = default;
};

}  // namespace fabric_inspect
