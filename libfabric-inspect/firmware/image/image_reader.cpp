#include "firmware/image/image_reader.hpp"

#include <fmt/format.h>
#include <nettle/sha2.h>

#include <array>

#include "base/text.hpp"
#include "firmware/image/image_layouts.hpp"

namespace fabric_inspect::firmware {
namespace {

constexpr std::string_view kImageMark = "MTFW";
constexpr std::string_view kFs2Magic{"MTFW\x8C\xDF\xD0\x00\xDE\xAD\x92\x70\x41\x54\xBE\xEF", kMagicSize};
constexpr std::string_view kFs4Magic{"MTFW\xAB\xCD\xEF\x00\xFA\xDE\x12\x34\x56\x78\xDE\xAD", kMagicSize};
constexpr std::string_view kPldmMagic{"\xF0\x18\x87\x8C\xCB\x7D\x49\x43\x98\x00\xA0\x2F\x05\x9A\xCA\x02", kMagicSize};

ImageFormat format_of(const ImageBytes& file) {
  const ImageBytes header = file.part(0, 0x28, "the header");
  if (header.bytes().starts_with(kFs2Magic)) return header.u8(0x24) == 3 ? ImageFormat::fs3 : ImageFormat::fs2;
  if (!header.bytes().starts_with(kFs4Magic)) header.reject("has no known magic number");
  if (header.u8(0x10) != 1 && header.u8(0x10) != 2) header.reject("names a format that this version does not know");
  return header.u8(0x10) == 1 ? ImageFormat::fs4 : ImageFormat::fs5;
}

std::string sha256_of(std::string_view bytes) {
  sha256_ctx context{};
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_init(&context);
  sha256_update(&context, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  sha256_digest(&context, digest.size(), digest.data());
  return hexadecimal(digest);
}

}  // namespace

FileKind file_kind(std::string_view start) {
  if (start.starts_with(kImageMark)) return FileKind::image;
  if (start.starts_with("MLNX.MFA2.XZ.00!")) return FileKind::mfa2;
  if (start.starts_with("PK\x03\x04")) return FileKind::zip;
  if (start.starts_with("MFAR")) return FileKind::mfa;
  return start.starts_with(kPldmMagic) ? FileKind::pldm : FileKind::foreign;
}

bool is_flash_dump(std::string_view bytes) {
  for (std::size_t at = 0x10000; at < bytes.size() && at <= 0x2000000; at *= 2) {
    if (bytes.substr(at).starts_with(kFs2Magic) || bytes.substr(at).starts_with(kFs4Magic)) return true;
  }
  return false;
}

FirmwareImage read_bare_image(std::string_view bytes) {
  constexpr std::array readers{read_fs2, read_fs3, read_fs4, read_fs5};
  const ImageBytes file(bytes);
  FirmwareImage image;
  try {
    image.format = format_of(file);
    readers.at(static_cast<std::size_t>(*image.format))(file, image);
    if (file.size() % 4 != 0) file.reject("is not a whole number of dwords long");
  } catch (const ImageDamage& damage) {
    image.cause = damage.cause;
    image.detail = damage.detail;
  }
  return image;
}

std::vector<FirmwareImage> read_images(std::string_view bytes) {
  if (file_kind(bytes) != FileKind::mfa2) {
    FirmwareImage image = read_bare_image(bytes);
    image.sha256 = sha256_of(bytes);
    return {image};
  }
  try {
    return read_mfa2(ImageBytes(bytes));
  } catch (const ImageDamage& damage) {
    return {{.format = ImageFormat::mfa2, .cause = damage.cause, .detail = damage.detail}};
  }
}

}  // namespace fabric_inspect::firmware
