#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/words.hpp"
#include "model/firmware.hpp"

namespace fabric_inspect {

enum class ImageFormat : std::uint8_t { fs2, fs3, fs4, fs5, mfa2 };
constexpr auto words_of(ImageFormat) { return words("FS2", "FS3", "FS4", "FS5", "MFA2"); }

/// `ok` means undamaged, not authentic: only a device judges a signature.
enum class Integrity : std::uint8_t { ok, damaged, unchecked };
constexpr auto words_of(Integrity) { return words("ok", "damaged", "unchecked"); }

/// Why an image is not `ok`.
enum class ImageCause : std::uint8_t { truncated, bad_checksum, malformed, encrypted, format_not_checked };
constexpr auto words_of(ImageCause) {
  return words("truncated", "bad_checksum", "malformed", "encrypted", "format_not_checked");
}

struct Chip {
  std::uint16_t hardware_id = 0;
  std::uint8_t revision = 0;
  friend bool operator==(Chip, Chip) = default;
};

/// The firmware of one board. Of a damaged image, only what a good checksum vouches for is kept.
struct FirmwareImage {
  std::string file;                   // as the system spells it, so not printable
  std::optional<std::string> member;  // its name inside a zip file, likewise
  std::optional<std::string> sha256;  // of the image, not of the zip file

  std::optional<ImageFormat> format;
  std::optional<ImageCause> cause;
  std::string detail;

  std::optional<FirmwareVersion> version;
  std::optional<std::string> psid;
  std::optional<std::string> date;
  std::optional<std::uint16_t> device_id;
  std::vector<Chip> chips;  // those that it runs on
  std::optional<std::string> part_number;
  std::optional<std::string> description;
  bool needs_new_mstflint = false;  // 4.28, for a DTOC that is absent or not at the end

  Integrity integrity() const;
  /// Such as "ConnectX-6".
  std::optional<std::string> model() const;
  /// The file, and the member where there is one, printable.
  std::string label() const;
};

}  // namespace fabric_inspect
