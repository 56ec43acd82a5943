#include "model/firmware.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/text.hpp"

namespace fabric_inspect {

bool is_newer(FirmwareVersion a, FirmwareVersion b) {
  // Connect-IB went from 10.10 to 10.0100, and from there to 10.12.
  const auto is_late_connect_ib = [](FirmwareVersion v) { return v.major == 10 && v.minor > 10 && v.minor < 100; };
  if (a.major == b.major && is_late_connect_ib(a) != is_late_connect_ib(b)) return is_late_connect_ib(a);
  return a > b;
}

std::string to_string(FirmwareVersion version) {
  return fmt::format("{}.{:0{}}.{:04}", version.major, version.minor, version.minor >= 100 ? 4 : 1, version.subminor);
}

std::optional<FirmwareVersion> parse_firmware_version(std::string_view text) {
  const auto parts = split(text, ".");
  if (parts.size() != 3 || std::ranges::count(text, '.') != 2) return std::nullopt;
  const auto major = parse_number<std::uint32_t>(parts[0]);
  const auto minor = parse_number<std::uint32_t>(parts[1]);
  const auto subminor = parse_number<std::uint32_t>(parts[2]);
  if (!major || !minor || !subminor) return std::nullopt;
  return FirmwareVersion{*major, *minor, *subminor};
}

std::optional<std::string> date_from_bcd(std::uint32_t year, std::uint32_t month, std::uint32_t day) {
  const auto decimal = [](std::uint32_t bcd) { return parse_number<std::uint16_t>(fmt::format("{:x}", bcd)); };
  const auto y = decimal(year), m = decimal(month), d = decimal(day);
  if (!y || !m || !d) return std::nullopt;
  const int full_year = *y < 100 ? *y + 2000 : *y;
  if (!(std::chrono::year{full_year} / *m / *d).ok()) return std::nullopt;
  return fmt::format("{:04}-{:02}-{:02}", full_year, *m, *d);
}

}  // namespace fabric_inspect
