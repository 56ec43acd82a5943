#include "firmware/burn/image_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "model/devices.hpp"

namespace fabric_inspect::firmware {
namespace {

struct DeviceChip {
  std::optional<std::uint16_t> hardware_id;
  std::optional<std::uint8_t> revision;
};

DeviceChip chip_of(const Node& node) {
  DeviceChip chip{node.firmware->hardware_id};
  // The field is reserved on old devices, so it yields to the table unless it names a known chip.
  const DeviceModel* model = find_model(node.vendor_id.value_or(0), node.device_id.value_or(0));
  const bool is_known = std::ranges::count(device_models(), chip.hardware_id, &DeviceModel::hardware_id) != 0;
  if (!is_known && model != nullptr && model->hardware_id != 0) chip.hardware_id = model->hardware_id;
  // Devices write stepping A1 as 0x01 or as 0xA1. Any other form is left to mstflint, which reads the chip itself.
  const auto revision = node.firmware->hardware_revision;
  if (revision && (*revision >> 4 == 0 || *revision >> 4 == 0xA)) chip.revision = *revision & 0xF;
  return chip;
}

bool fits_chip(const FirmwareImage& image, const Node& node, DeviceChip chip) {
  if (image.chips.empty() || !chip.hardware_id) return image.device_id && image.device_id == node.device_id;
  return std::ranges::any_of(image.chips, [&](Chip listed) {
    return listed.hardware_id == chip.hardware_id && (!chip.revision || listed.revision % 0xA0 == *chip.revision);
  });
}

bool looks_encrypted(const FirmwareImage& image) { return image.cause == ImageCause::encrypted; }

/// Encryption came with ConnectX-7, BlueField-3 and Quantum-2, by mstflint's IsEncryptionSupported().
bool is_encrypted_for_a_plain_chip(const FirmwareImage& image) {
  // ConnectX-5, ConnectX-6 and its Dx and Lx, BlueField and BlueField-2, Quantum.
  constexpr std::array<std::uint16_t, 7> plain_chips{0x20D, 0x20F, 0x212, 0x216, 0x211, 0x214, 0x24D};
  const auto is_plain = [&](Chip chip) { return std::ranges::count(plain_chips, chip.hardware_id) != 0; };
  return looks_encrypted(image) && std::ranges::any_of(image.chips, is_plain);
}

bool can_be_burnt(const FirmwareImage& image) {
  return image.integrity() != Integrity::damaged && !is_encrypted_for_a_plain_chip(image) &&
         image.format != ImageFormat::mfa2 && image.version && image.psid;
}

bool is_better_image(const FirmwareImage& a, const FirmwareImage& b) {
  if (looks_encrypted(a) != looks_encrypted(b)) return looks_encrypted(b);
  if (a.version != b.version) return is_newer(*a.version, *b.version);
  return a.integrity() == Integrity::ok && b.integrity() != Integrity::ok;
}

std::optional<std::size_t> newer_in_doubt(std::span<const FirmwareImage> images, const FirmwareImage& chosen) {
  std::optional<std::size_t> newest;
  for (std::size_t index = 0; index < images.size(); ++index) {
    const FirmwareImage& image = images[index];
    if (!looks_encrypted(image) || image.psid != chosen.psid) continue;
    if (is_newer(*image.version, *(newest ? images[*newest] : chosen).version)) newest = index;
  }
  return newest;
}

/// Why an image with the right PSID does not qualify.
std::string objection_to(const FirmwareImage& image) {
  if (image.integrity() == Integrity::damaged) return fmt::format("{} has its PSID, but is damaged", image.label());
  if (is_encrypted_for_a_plain_chip(image)) {
    return fmt::format("{} has its PSID, but must be damaged: it looks encrypted, and {} has no encrypted images",
                       image.label(), *image.model());
  }
  if (image.format == ImageFormat::mfa2) {
    return fmt::format("{} has its PSID, but is an MFA2 archive: use the board's .bin or .zip", image.label());
  }
  if (!image.version) return fmt::format("{} has its PSID, but states no version", image.label());
  return fmt::format("{} has its PSID, but is for another chip or revision ({})", image.label(),
                     image.model().value_or("none stated"));
}

}  // namespace

std::optional<std::string_view> seller_of(std::string_view psid) {
  constexpr auto sellers = std::to_array<std::pair<std::string_view, std::string_view>>({{"MT_", "NVIDIA"},
                                                                                         {"NVD", "NVIDIA"},
                                                                                         {"CIS", "Cisco"},
                                                                                         {"DEL", "Dell"},
                                                                                         {"HP_", "HPE"},
                                                                                         {"HPE", "HPE"},
                                                                                         {"HUA", "Huawei"},
                                                                                         {"IBM", "IBM"},
                                                                                         {"LNV", "Lenovo"},
                                                                                         {"ORC", "Oracle"},
                                                                                         {"SM_", "Supermicro"}});
  for (const auto& [prefix, seller] : sellers) {
    if (psid.starts_with(prefix)) return seller;
  }
  return std::nullopt;
}

ImageChoice choose_image(const Node& node, std::span<const FirmwareImage> images) {
  const DeviceChip chip = chip_of(node);
  const std::string& psid = node.firmware->psid;
  const auto suits_chip = [&](const FirmwareImage& image) {
    return can_be_burnt(image) && fits_chip(image, node, chip);
  };
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index < images.size(); ++index) {
    const FirmwareImage& image = images[index];
    if (image.psid == psid && suits_chip(image) && (!best || is_better_image(image, images[*best]))) best = index;
  }
  if (best) return {.image = best, .passed_over = newer_in_doubt(images, images[*best])};

  std::set<std::string_view> others;
  for (const FirmwareImage& image : images) {
    if (image.psid == psid) return {.detail = objection_to(image)};
    if (suits_chip(image)) others.insert(*image.psid);
  }
  if (others.empty()) return {};
  ImageChoice choice{.other_psids = {others.begin(), others.end()}};
  choice.detail = fmt::format(
      "its PSID is {}; the images for this chip are for {}, and do not fit this board: look for {}'s image with that "
      "PSID",
      psid, join(choice.other_psids), seller_of(psid).value_or("its seller"));
  return choice;
}

}  // namespace fabric_inspect::firmware
