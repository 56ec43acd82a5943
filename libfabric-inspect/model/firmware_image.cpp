#include "model/firmware_image.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/devices.hpp"

namespace fabric_inspect {

Integrity FirmwareImage::integrity() const {
  if (!cause) return Integrity::ok;
  const bool is_unread = cause == ImageCause::encrypted || cause == ImageCause::format_not_checked;
  return is_unread ? Integrity::unchecked : Integrity::damaged;
}

std::optional<std::string> FirmwareImage::model() const {
  if (device_id) return model_name(kMellanoxVendor, *device_id);
  if (chips.empty()) return std::nullopt;
  const auto models = device_models();
  const auto found = std::ranges::find(models, chips.front().hardware_id, &DeviceModel::hardware_id);
  return found != models.end() ? std::string(found->name) : fmt::format("chip {:#x}", chips.front().hardware_id);
}

std::string FirmwareImage::label() const { return printable(member ? fmt::format("{} ({})", file, *member) : file); }

}  // namespace fabric_inspect
