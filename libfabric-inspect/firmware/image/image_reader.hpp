// Firmware images in memory. Their content says what they are, never their name.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/file.hpp"
#include "model/firmware_image.hpp"

namespace fabric_inspect::firmware {

/// An image is as large as its flash chip, which is commonly 16 or 32 MiB.
inline constexpr std::size_t kLargestImage = 256 * kMebibyte;

enum class FileKind : std::uint8_t { image, mfa2, zip, mfa, pldm, foreign };

/// So many bytes tell the kinds apart.
inline constexpr std::size_t kMagicSize = 16;
FileKind file_kind(std::string_view start);

/// Whether a file that does not start as an image holds one where a flash chip would.
bool is_flash_dump(std::string_view bytes);

/// An FS2, FS3, FS4 or FS5 image. Damage is part of the result.
FirmwareImage read_bare_image(std::string_view bytes);

/// The one image of a FileKind::image, or each of a FileKind::mfa2.
std::vector<FirmwareImage> read_images(std::string_view bytes);

}  // namespace fabric_inspect::firmware
