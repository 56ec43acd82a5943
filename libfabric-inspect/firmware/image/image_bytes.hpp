// What the readers of the firmware image formats share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/firmware_image.hpp"

namespace fabric_inspect::firmware {

/// Thrown where an image cannot be read any further.
struct ImageDamage {
  ImageCause cause;
  std::string detail;
};

/// A named part of an image, with big-endian fields. Reading past its end throws ImageDamage.
class ImageBytes {
 public:
  /// The whole file.
  explicit ImageBytes(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes() const { return bytes_; }
  std::size_t size() const { return bytes_.size(); }
  bool holds(std::size_t offset, std::size_t size) const {
    return offset <= bytes_.size() && size <= bytes_.size() - offset;
  }
  ImageBytes part(std::size_t offset, std::size_t size, std::string name) const;

  std::uint8_t u8(std::size_t offset) const { return static_cast<std::uint8_t>(number(offset, 1)); }
  std::uint16_t u16(std::size_t offset) const { return static_cast<std::uint16_t>(number(offset, 2)); }
  std::uint32_t u32(std::size_t offset) const { return static_cast<std::uint32_t>(number(offset, 4)); }
  std::uint64_t u64(std::size_t offset) const { return number(offset, 8); }
  /// Up to the first NUL, printable; nothing where that is empty.
  std::optional<std::string> text(std::size_t offset, std::size_t size) const;

  /// Throws ImageDamage unless the software CRC of all of it is the given one.
  void check_crc(std::uint16_t stored) const;
  /// The same, for a part whose last dword holds the CRC of the rest.
  void check_seal() const;

  /// Throws ImageDamage: "NAME PROBLEM".
  [[noreturn]] void reject(std::string_view problem, ImageCause cause = ImageCause::malformed) const;

 private:
  std::string_view slice(std::size_t offset, std::size_t size, std::string_view what) const;
  std::uint64_t number(std::size_t offset, std::size_t size) const;

  std::string_view bytes_;
  std::string name_;  // empty for the whole file
};

/// Pass an earlier result as `so_far` to continue it.
std::uint16_t software_crc(std::string_view bytes, std::uint16_t so_far = 0xF6AA ^ 0xFFFF);
std::uint16_t hardware_crc(std::string_view bytes);

/// The BOOT2 block that starts there, once its seal has proved good.
ImageBytes checked_boot_block(const ImageBytes& file, std::size_t offset);

/// A list of hardware ids, which a zero may end.
std::vector<Chip> read_chips(const ImageBytes& list);

}  // namespace fabric_inspect::firmware
