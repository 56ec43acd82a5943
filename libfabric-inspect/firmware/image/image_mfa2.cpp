// MFA2, the vendor's archive of images for many boards: groups of records, then one xz stream.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/archive.hpp"
#include "firmware/image/image_layouts.hpp"
#include "firmware/image/image_reader.hpp"

namespace fabric_inspect::firmware {
namespace {

constexpr std::size_t kMfa2MagicSize = 16;
constexpr std::string_view kComponentMark = "#BIN.COMPONENT!#";

enum class Mfa2Type : std::uint8_t {
  group = 0x01,
  package = 0x02,
  component = 0x04,
  version = 0x21,
  component_index = 0x22,
  psid = 0x2A,
};

struct Mfa2Record {
  Mfa2Type type;
  ImageBytes payload;
};
using Mfa2Group = std::vector<Mfa2Record>;

Mfa2Record next_record(const ImageBytes& file, std::size_t& at) {
  Mfa2Record record{Mfa2Type{file.u8(at + 1)}, file.part(at + 4, file.u16(at + 2), "a record of its index")};
  at += 4 + (record.payload.size() + 3) / 4 * 4;
  return record;
}

std::vector<Mfa2Group> next_groups(const ImageBytes& file, std::size_t& at, std::size_t count) {
  constexpr std::size_t most_members = 64;  // real ones have three or four
  std::vector<Mfa2Group> groups(count);
  for (Mfa2Group& group : groups) {
    const Mfa2Record head = next_record(file, at);
    if (head.type != Mfa2Type::group || head.payload.u16(0) >= most_members) head.payload.reject("makes no sense");
    while (group.size() <= head.payload.u16(0)) group.push_back(next_record(file, at));
  }
  return groups;
}

const ImageBytes& payload_of(const Mfa2Group& group, Mfa2Type type) {
  const auto found = std::ranges::find(group, type, &Mfa2Record::type);
  if (found == group.end()) throw ImageDamage{ImageCause::malformed, "its index lacks a record"};
  return found->payload;
}

/// Empty where it is too large, and the index has to do.
std::string unpack_components(const ImageBytes& file, const ImageBytes& package) {
  const ImageBytes block = file.part(package.u32(4), package.u32(8), "its packed images");
  std::string bytes;
  if (package.u64(12) > kLargestImage) return bytes;
  try {
    Archive archive(Archive::Kind::xz, block.bytes());
    archive.next();
    archive.read_up_to(package.u64(12) + 1, bytes);
  } catch (const ArchiveError& error) {
    file.reject(fmt::format("cannot be unpacked: {}", error.what()), ImageCause::bad_checksum);
  }
  return bytes;
}

/// The index has one byte for the minor version, which those of switches overflow.
std::optional<FirmwareVersion> indexed_version(const ImageBytes& version) {
  constexpr auto switch_majors = std::to_array<std::uint8_t>({11, 15, 27, 31, 35});
  if (std::ranges::count(switch_majors, version.u8(0)) != 0) return std::nullopt;
  return FirmwareVersion{version.u8(0), version.u8(1), version.u16(2)};
}

FirmwareImage describe_component(const Mfa2Group& group, const ImageBytes& unpacked, std::size_t& bytes_left) {
  const ImageBytes& place = payload_of(group, Mfa2Type::component);
  const std::size_t size = kComponentMark.size() + place.u32(12);
  FirmwareImage image;
  // Components do not overlap, so together they are no larger than their block.
  if (unpacked.holds(place.u64(4), size) && size <= bytes_left) {
    bytes_left -= size;
    image = read_bare_image(unpacked.bytes().substr(place.u64(4), size).substr(kComponentMark.size()));
  }
  if (!image.version) image.version = indexed_version(payload_of(group, Mfa2Type::version));
  // A component need not keep its device data, so what the image's own reader makes of it proves nothing.
  image.cause = ImageCause::format_not_checked;
  image.detail = "the images in an MFA2 archive are listed, not checked";
  image.format = ImageFormat::mfa2;
  return image;
}

}  // namespace

std::vector<FirmwareImage> read_mfa2(const ImageBytes& file) {
  std::size_t at = kMfa2MagicSize;
  const ImageBytes package = payload_of(next_groups(file, at, 1).front(), Mfa2Type::package);
  const auto devices = next_groups(file, at, package.u16(2));
  const auto component_groups = next_groups(file, at, package.u16(0));
  if (devices.empty()) file.reject("lists no device");

  const std::string unpacked = unpack_components(file, package);
  std::size_t bytes_left = unpacked.size();
  std::vector<FirmwareImage> components;
  components.reserve(component_groups.size());
  for (const Mfa2Group& group : component_groups) {
    components.push_back(describe_component(group, ImageBytes(unpacked), bytes_left));
  }

  std::vector<FirmwareImage> images;
  for (const Mfa2Group& device : devices) {
    const std::size_t index = payload_of(device, Mfa2Type::component_index).u16(2);
    if (index >= components.size()) file.reject("lists an image that it does not hold");
    const ImageBytes& psid = payload_of(device, Mfa2Type::psid);
    images.emplace_back(components[index]).psid = psid.text(0, psid.size());
  }
  return images;
}

}  // namespace fabric_inspect::firmware
