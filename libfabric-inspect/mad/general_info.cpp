#include "mad/general_info.hpp"

#include "base/text.hpp"
#include "model/devices.hpp"

namespace fabric_inspect::mad {
namespace {

FirmwareVersion version_in(Bytes data, const general_info::VersionFields& fields) {
  return {get<std::uint32_t>(data, fields[0]), get<std::uint32_t>(data, fields[1]),
          get<std::uint32_t>(data, fields[2])};
}

/// Old devices leave its field empty. Their device id tells the chip, or is itself the hardware id.
std::optional<std::uint16_t> hardware_id_in(Bytes data) {
  if (const auto stated = get<std::uint16_t>(data, general_info::kHardwareId); stated != 0) return stated;
  const auto id = get<std::uint16_t>(data, general_info::kDeviceId);
  for (const DeviceModel& model : device_models()) {
    const bool is_meant = (model.first_id <= id && id <= model.last_id) || id == model.hardware_id;
    if (is_meant && model.hardware_id != 0) return model.hardware_id;
  }
  return std::nullopt;
}

}  // namespace

Firmware decode_general_info(Bytes data) {
  using namespace general_info;
  // InfiniScale III keeps its software's version where later devices keep the extended one.
  constexpr std::uint16_t infiniscale3 = 0xB924;
  const FirmwareVersion extended = version_in(data, kExtendedVersion);
  const bool is_extended = extended != FirmwareVersion{} && get(data, kDeviceId) != infiniscale3;
  return {.version = is_extended ? extended : version_in(data, kShortVersion),
          .psid = printable(trim(text_in(data.subspan(kPsidOffset, kPsidSize)))),
          .date = date_from_bcd(get<std::uint32_t>(data, kYear), get<std::uint32_t>(data, kMonth),
                                get<std::uint32_t>(data, kDay)),
          .uptime_seconds = get<std::uint32_t>(data, kUptime),
          .hardware_id = hardware_id_in(data),
          .hardware_revision = get<std::uint16_t>(data, kHardwareRevision)};
}

bool announces_register_gets(Bytes data) { return (get(data, bytes_at(128, 4)) >> 20 & 1) != 0; }

bool announces_cable_info(Bytes capability_block) { return (get(capability_block, bytes_at(0, 4)) >> 6 & 1) != 0; }

}  // namespace fabric_inspect::mad
