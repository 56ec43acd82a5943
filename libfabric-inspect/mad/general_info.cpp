#include "mad/general_info.hpp"

#include "base/text.hpp"

namespace fabric_inspect::mad {
namespace {

FirmwareVersion version_in(Bytes data, const general_info::VersionFields& fields) {
  return {get<std::uint32_t>(data, fields[0]), get<std::uint32_t>(data, fields[1]),
          get<std::uint32_t>(data, fields[2])};
}

}  // namespace

Firmware decode_general_info(Bytes data) {
  using namespace general_info;
  // InfiniScale III keeps its software's version where later devices keep the extended one.
  constexpr std::uint16_t infiniscale3 = 0xB924;
  const FirmwareVersion extended = version_in(data, kExtendedVersion);
  const bool is_extended = extended != FirmwareVersion{} && get(data, kDeviceId) != infiniscale3;
  const auto hardware_id = get<std::uint16_t>(data, kHardwareId);
  return {.version = is_extended ? extended : version_in(data, kShortVersion),
          .psid = printable(trim(text_in(data.subspan(kPsidOffset, kPsidSize)))),
          .date = date_from_bcd(get<std::uint32_t>(data, kYear), get<std::uint32_t>(data, kMonth),
                                get<std::uint32_t>(data, kDay)),
          .uptime_seconds = get<std::uint32_t>(data, kUptime),
          .hardware_id = hardware_id != 0 ? std::optional(hardware_id) : std::nullopt,
          .hardware_revision = get<std::uint16_t>(data, kHardwareRevision)};
}

}  // namespace fabric_inspect::mad
