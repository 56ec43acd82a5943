#include "firmware/image/image_bytes.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"

namespace fabric_inspect::firmware {
namespace {

constexpr std::size_t kCrcStride = 8;

/// Row N holds what a byte adds to the software CRC once N more bytes have followed it.
constexpr auto kCrcRows = [] {
  std::array<std::array<std::uint16_t, 256>, kCrcStride> rows{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    unsigned crc = byte << 8;
    for (auto& row : rows) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1100B : 0);
      row[byte] = static_cast<std::uint16_t>(crc);
    }
  }
  return rows;
}();

}  // namespace

std::uint16_t software_crc(std::string_view bytes, std::uint16_t so_far) {
  unsigned crc = so_far ^ 0xFFFF;
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(bytes[at]); };
  for (; bytes.size() >= kCrcStride; bytes.remove_prefix(kCrcStride)) {
    crc = kCrcRows[7][byte(0) ^ (crc >> 8)] ^ kCrcRows[6][byte(1) ^ (crc & 0xFF)];
    for (std::size_t at = 2; at < kCrcStride; ++at) crc ^= kCrcRows[kCrcStride - 1 - at][byte(at)];
  }
  for (std::size_t at = 0; at < bytes.size(); ++at) crc = ((crc & 0xFF) << 8) ^ kCrcRows[0][byte(at) ^ (crc >> 8)];
  return static_cast<std::uint16_t>(crc ^ 0xFFFF);
}

std::uint16_t hardware_crc(std::string_view bytes) {
  unsigned crc = 0;
  for (const char byte : bytes) {
    crc ^= static_cast<std::uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xD008 : 0);
  }
  return static_cast<std::uint16_t>(crc);
}

std::string_view ImageBytes::slice(std::size_t offset, std::size_t size, std::string_view what) const {
  if (holds(offset, size)) return bytes_.substr(offset, size);
  if (!name_.empty()) reject(fmt::format("is too short for {}", what));
  throw ImageDamage{ImageCause::truncated,
                    fmt::format("it ends after {}, before the end of {}", counted(bytes_.size(), "byte"), what)};
}

ImageBytes ImageBytes::part(std::size_t offset, std::size_t size, std::string name) const {
  ImageBytes part(slice(offset, size, name));
  part.name_ = std::move(name);
  return part;
}

std::uint64_t ImageBytes::number(std::size_t offset, std::size_t size) const {
  std::uint64_t value = 0;
  for (const char byte : slice(offset, size, "its contents")) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

std::optional<std::string> ImageBytes::text(std::size_t offset, std::size_t size) const {
  const std::string_view field = slice(offset, size, "its contents");
  const std::string_view content = field.substr(0, field.find('\0'));
  return content.empty() ? std::nullopt : std::optional(printable(content));
}

void ImageBytes::check_crc(std::uint16_t stored) const {
  if (software_crc(bytes_) != stored) reject("fails its CRC", ImageCause::bad_checksum);
}

void ImageBytes::check_seal() const { part(0, size() - 4, name_).check_crc(u16(size() - 2)); }

void ImageBytes::reject(std::string_view problem, ImageCause cause) const {
  throw ImageDamage{cause, fmt::format("{} {}", name_.empty() ? "it" : name_, problem)};
}

ImageBytes checked_boot_block(const ImageBytes& file, std::size_t offset) {
  const ImageBytes start = file.part(offset, 8, "the boot code");
  const std::size_t dwords = start.u32(4);
  if (dwords < 4 || dwords > 0x100000) start.reject("has an impossible size");
  ImageBytes block = file.part(offset, (dwords + 4) * 4, "the boot code");
  block.check_seal();
  // mstflint compares the whole dword here, and would refuse the image.
  if (block.u16(block.size() - 4) != 0) block.reject("fails its CRC", ImageCause::bad_checksum);
  return block;
}

std::vector<Chip> read_chips(const ImageBytes& list) {
  std::vector<Chip> chips;
  for (std::size_t at = 0; list.holds(at, 4) && list.u32(at) != 0; at += 4) {
    chips.push_back({.hardware_id = list.u16(at + 2), .revision = list.u8(at + 1)});
  }
  return chips;
}

}  // namespace fabric_inspect::firmware
