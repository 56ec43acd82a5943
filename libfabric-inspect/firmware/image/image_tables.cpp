// FS3, FS4 and FS5, the formats with tables of contents: an ITOC for the firmware, and from FS4 on a DTOC for the
// board's own data.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "firmware/image/image_layouts.hpp"

namespace fabric_inspect::firmware {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kSector = 0x1000;
constexpr std::size_t kTocEntrySize = 32;
constexpr std::size_t kMostTocEntries = 64;
constexpr std::size_t kImageInfoSize = 0x400;
constexpr std::size_t kDtocOffsetAt = 0x112, kBurnSizeAt = 0x12C;  // in IMAGE_INFO
constexpr auto kItocSignature = "ITOC\x04\x08\x15\x16\x23\x42\xCA\xFA\xBA\xCA\xFE\x00"sv;
constexpr auto kDtocSignature = "DTOC\x04\x08\x15\x16\x23\x42\xCA\xFA\xBA\xCA\xFE\x00"sv;

enum class SectionType : std::uint8_t { image_info = 0x10, mfg_info = 0xE0, dev_info = 0xE1, end = 0xFF };

/// Where FS4 and FS5 keep the addresses of their parts.
namespace pointer_to {
constexpr std::size_t kFirst = 0x18, kBootCode = 0x20, kItoc = 0x28, kToolsArea = 0x30, kImageInfo = 0x68, kEnd = 0x98;
}

/// Half a signature counts, so that a damaged one fails the table's CRC and is not taken for encryption.
bool has_table(const ImageBytes& file, std::size_t at, std::string_view signature) {
  if (!file.holds(at, signature.size())) return false;
  const int alike = std::inner_product(signature.begin(), signature.end(), file.bytes().begin() + at, 0, std::plus{},
                                       std::equal_to{});
  return alike >= 8 && file.bytes().substr(at, 4) != (signature == kItocSignature ? "DTOC" : "ITOC");
}

void read_image_info(const ImageBytes& info, FirmwareImage& image) {
  if (info.u8(0) != 0) info.reject("has a layout that this version does not know");
  const unsigned layout = info.u8(1);
  image.version = {info.u16(0x04), info.u16(0x08), info.u16(0x0A)};
  image.date = date_from_bcd(info.u16(0x10), info.u8(0x12), info.u8(0x13));
  image.psid = info.text(0x24, 16);
  image.chips = read_chips(info.part(0x118, 16, "the hardware ids"));
  if (image.format != ImageFormat::fs3 && layout >= 3 && info.u16(0x1C) != 0) image.device_id = info.u16(0x1C);
  if (layout < 2) return;
  image.description = info.text(0x1D0, 256);
  image.part_number = info.text(0x340, 64);
}

void check_section(const ImageBytes& entry, const ImageBytes& section, ImageFormat format) {
  const bool is_fs3 = format == ImageFormat::fs3;
  const bool has_check_dwords = (entry.u8(4) & 0x40) != 0;
  if (!is_fs3 && has_check_dwords && section.holds(64, 4) && section.u32(64) > 0xFFFF) return;  // encrypted

  enum CrcPlace { in_entry, nowhere, in_section };
  const unsigned place = entry.u8(0x19) & (is_fs3 ? 1 : 7);
  if (place == in_entry) section.check_crc(entry.u16(0x1A));
  if (place == in_section) section.check_seal();
}

struct TableContents {
  std::vector<SectionType> types;
  std::size_t end = 0;  // of the last section
  std::optional<ImageBytes> image_info;
};

/// Checks a table and its sections.
TableContents read_table(const ImageBytes& file, std::size_t at, std::string_view table, FirmwareImage& image) {
  file.part(at, kTocEntrySize, fmt::format("the header of the {}", table)).check_seal();
  TableContents contents;
  for (std::size_t index = 1; index <= kMostTocEntries; ++index) {
    const ImageBytes entry =
        file.part(at + index * kTocEntrySize, kTocEntrySize, fmt::format("entry {} of the {}", index, table));
    const auto type = SectionType{entry.u8(0)};
    if (type == SectionType::end) return contents;
    entry.check_seal();

    const std::size_t address = entry.u32(0x14) & 0x7FFFFFFC;
    const ImageBytes section =
        file.part(address, entry.u32(0) & 0xFFFFFC, fmt::format("the section at {:#x}", address));
    const bool is_spare =
        image.format != ImageFormat::fs3 && type == SectionType::dev_info && !section.bytes().starts_with("mDevInfo");
    if (is_spare) continue;
    check_section(entry, section, *image.format);
    if (type == SectionType::image_info) read_image_info(contents.image_info.emplace(section), image);
    contents.types.push_back(type);
    contents.end = std::max(contents.end, address + section.size());
  }
  file.reject(fmt::format("has an {} without an end", table));
}

void require_section(const ImageBytes& file, const TableContents& table, SectionType type, std::string_view name) {
  if (std::ranges::count(table.types, type) == 0) file.reject(fmt::format("has no {} section", name));
}

void check_binary_version(const ImageBytes& part, std::size_t at) {
  if (part.u8(at) != 1 && part.u16(at) != 0) part.reject("has a binary version that this version does not know");
}

void check_pointers(const ImageBytes& file) {
  for (std::size_t at = pointer_to::kFirst; at < pointer_to::kEnd; at += 8) {
    const ImageBytes pointer = file.part(at, 8, fmt::format("the pointer at {:#x}", at));
    const bool is_good = pointer.u32(0) == 0xFFFFFFFF ||
                         hardware_crc(pointer.bytes().substr(0, 6)) == (pointer.u8(7) << 8 | pointer.u8(6)) ||
                         software_crc(pointer.bytes().substr(0, 4)) == pointer.u32(4);
    if (!is_good) pointer.reject("fails its CRC", ImageCause::bad_checksum);
  }
  const ImageBytes tools_area = file.part(file.u32(pointer_to::kToolsArea), 0x40, "the tools area");
  tools_area.check_seal();
  check_binary_version(tools_area, 6);
}

/// Nothing where there is none to be seen, as in an encrypted image.
std::optional<TableContents> read_itoc(const ImageBytes& file, FirmwareImage& image) {
  const std::size_t first = file.u32(pointer_to::kItoc);
  file.part(first, kTocEntrySize, "the header of the ITOC");
  // The first place may hold the remains of an older table.
  const bool is_second = has_table(file, first + kSector, kItocSignature) &&
                         file.bytes().substr(first, kItocSignature.size()) != kItocSignature;
  if (!is_second && !has_table(file, first, kItocSignature)) return std::nullopt;
  TableContents itoc = read_table(file, is_second ? first + kSector : first, "ITOC", image);
  require_section(file, itoc, SectionType::image_info, "IMAGE_INFO");
  return itoc;
}

/// Where a DTOC stands too early for the size of the file, something was added to the image.
[[noreturn]] void reject_for_its_size(const ImageBytes& file, std::size_t size, std::size_t parts) {
  for (std::size_t end = kSector; end * parts < size; end += kSector) {
    if (!file.bytes().substr(end - kSector).starts_with(kDtocSignature)) continue;
    file.reject(
        fmt::format("is too long: it has {} bytes, and its table of device data (DTOC) is that of an image of {}", size,
                    end * parts));
  }
  file.reject("has no table of device data (DTOC) where an image of its size has one", ImageCause::truncated);
}

/// The DTOC ends the image, or the first of so many equal parts as IMAGE_INFO says. An image that ends with its
/// firmware has none.
void read_dtoc(const ImageBytes& file, std::size_t size, std::size_t firmware_size, const ImageBytes& info,
               FirmwareImage& image) {
  const std::size_t parts = std::max(1, 2 * info.u8(kDtocOffsetAt));
  image.needs_new_mstflint = size == firmware_size || parts > 1;
  if (size == firmware_size) return;
  const std::size_t end = size / parts;
  if (end < kSector || !has_table(file, end - kSector, kDtocSignature)) reject_for_its_size(file, size, parts);
  const TableContents dtoc = read_table(file, end - kSector, "DTOC", image);
  require_section(file, dtoc, SectionType::mfg_info, "MFG_INFO");
  if (std::ranges::count(dtoc.types, SectionType::dev_info) != 1) file.reject("has no single DEV_INFO section");
}

ImageBytes pointed_image_info(const ImageBytes& file) {
  const std::uint32_t at = file.u32(pointer_to::kImageInfo);
  if (at == 0 || at == 0xFFFFFFFF) file.reject("has neither an ITOC nor a pointer to IMAGE_INFO");
  return file.part(at, kImageInfoSize, "IMAGE_INFO");
}

void mark_as_encrypted(FirmwareImage& image) {
  image.cause = ImageCause::encrypted;
  image.detail = "it shows no table of contents (ITOC), so no CRC covers its code, version or PSID";
}

}  // namespace

void read_fs3(const ImageBytes& file, FirmwareImage& image) {
  constexpr std::size_t boot_code = 0x38;
  check_binary_version(file.part(0, boot_code, "the header"), 0x26);
  std::size_t at = (boot_code + checked_boot_block(file, boot_code).size() + kSector - 1) / kSector * kSector;
  for (; !has_table(file, at, kItocSignature); at += kSector) {
    if (at >= file.size()) file.reject("ends before its table of contents (ITOC)", ImageCause::truncated);
  }
  const TableContents itoc = read_table(file, at, "ITOC", image);
  require_section(file, itoc, SectionType::image_info, "IMAGE_INFO");
  require_section(file, itoc, SectionType::mfg_info, "MFG_INFO");
}

void read_fs4(const ImageBytes& file, FirmwareImage& image) {
  check_pointers(file);
  if (const auto itoc = read_itoc(file, image)) {
    checked_boot_block(file, file.u32(pointer_to::kBootCode));
    read_dtoc(file, file.size(), itoc->end, *itoc->image_info, image);
    return;
  }
  const ImageBytes info = pointed_image_info(file);
  read_dtoc(file, file.size(), info.u32(kBurnSizeAt), info, image);
  read_image_info(info, image);
  mark_as_encrypted(image);
}

void read_fs5(const ImageBytes& file, FirmwareImage& image) {
  constexpr std::size_t signature_size = 0x2000;
  check_pointers(file);
  const bool is_plain = read_itoc(file, image).has_value();
  const ImageBytes info = pointed_image_info(file);

  const bool ends_in_signature = file.size() % 0x40000 != 0 && file.size() > signature_size &&
                                 file.bytes().substr(file.size() - signature_size).starts_with("NVDA");
  const std::size_t size = file.size() - (ends_in_signature ? signature_size : 0);
  read_dtoc(file, size, info.u32(kBurnSizeAt), info, image);

  read_image_info(info, image);
  image.cause = ImageCause::format_not_checked;
  image.detail = "no CRC covers the boot code of an FS5 image";
  if (!is_plain) mark_as_encrypted(image);
}

}  // namespace fabric_inspect::firmware
