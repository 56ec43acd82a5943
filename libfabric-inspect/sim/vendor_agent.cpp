#include "base/text.hpp"
#include "mad/general_info.hpp"
#include "sim/agents.hpp"

namespace fabric_inspect::sim {
namespace {

void put_version(mad::MutableBytes data, const mad::general_info::VersionFields& fields, FirmwareVersion version) {
  mad::put(data, fields[0], version.major);
  mad::put(data, fields[1], version.minor);
  mad::put(data, fields[2], version.subminor);
}

}  // namespace

Status answer_vendor(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  using namespace mad::general_info;
  const Node& node = subnet.truth().node(question.entry);
  if (!node.firmware) return std::nullopt;
  if (question.attribute == mad::kClassPortInfo.id) return 0;
  if (question.attribute == mad::kRegisterGet.id) return answer_register(subnet, question, data);
  if (question.attribute != mad::kGeneralInfo.id) return mad::status::kUnsupported;

  // The masks of a real ConnectX-7 and Quantum-2.
  const std::uint32_t capabilities = node.is_switch() ? 0x0D1D'01F4 : 0x001D'00E0, register_get = 1U << 20;
  const bool announces = subnet.physical().chassis(question.entry.node).announces_registers;
  mad::put(data, mad::bytes_at(128, 4), announces ? capabilities : capabilities & ~register_get);

  const Firmware& firmware = *node.firmware;
  mad::put(data, kHardwareRevision, firmware.hardware_revision.value_or(0));
  mad::put(data, kDeviceId, node.device_id.value_or(0));
  mad::put(data, kHardwareId, firmware.hardware_id.value_or(0));
  mad::put(data, kUptime, firmware.uptime_seconds.value_or(0));
  put_version(data, kExtendedVersion, firmware.version);
  firmware.psid.copy(reinterpret_cast<char*>(&data[kPsidOffset]), kPsidSize);
  if (firmware.date) {
    // Decimal digits, read as hexadecimal, are binary-coded decimal.
    const auto parts = split(*firmware.date, "-");
    const std::array fields{kYear, kMonth, kDay};
    for (std::size_t i = 0; i < std::min(parts.size(), fields.size()); ++i) {
      mad::put(data, fields[i], parse_number<unsigned>(parts[i], 16).value_or(0));
    }
  }
  return 0;
}

}  // namespace fabric_inspect::sim
