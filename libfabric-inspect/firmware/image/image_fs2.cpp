// FS2, the format of ConnectX-3 and SwitchX: a header, boot code, and a chain of sections.
#include <fmt/format.h>

#include "firmware/image/image_layouts.hpp"

namespace fabric_inspect::firmware {
namespace {

constexpr std::size_t kFs2HeaderSize = 0x38;
constexpr std::size_t kFs2SectionHeaderSize = 16;

enum class Fs2Section : std::uint32_t { first = 1, sized_in_bytes = 4, guids = 6, info = 10, last = 12 };
enum class Fs2Tag : std::uint8_t { version = 1, date = 2, device = 3, psid = 4, chips = 10, builder = 11, end = 0xFF };

class Fs2Reader {
 public:
  Fs2Reader(const ImageBytes& file, FirmwareImage& image)
      : file_(file), header_(file.part(0, kFs2HeaderSize, "the header")), image_(image) {}

  void read() {
    check_header();
    read_sections(read_boot_code());
    if (header_.u32(0x30) > file_.size()) reject_as_short();
    if (has_image_crc_ && !has_blank_guids_ && image_crc_ != header_.u16(0x22)) {
      file_.reject("fails the CRC of the whole image", ImageCause::bad_checksum);
    }
  }

 private:
  void check_header() {
    for (const std::size_t at : {0x28, 0x2C}) {
      const unsigned sum = header_.u8(at) + header_.u8(at + 1) + header_.u8(at + 2) + header_.u8(at + 3);
      if (sum % 256 != 0) header_.reject("fails its checksum", ImageCause::bad_checksum);
    }
    image_crc_ = software_crc(std::string(header_.bytes()).replace(0x22, 2, "\xFF\xFF"));
  }

  bool is_known_to_be_whole() const { return header_.u32(0x30) != 0 && file_.size() >= header_.u32(0x30); }

  [[noreturn]] void reject_as_short() const {
    file_.reject(fmt::format("has {} of the {} bytes that its header promises", file_.size(), header_.u32(0x30)),
                 ImageCause::truncated);
  }

  /// Returns where the first section starts.
  std::size_t read_boot_code() {
    std::size_t at = kFs2HeaderSize + cover(checked_boot_block(file_, kFs2HeaderSize));
    const auto type = Fs2Section{file_.u32(at)};
    if (type < Fs2Section::first || type > Fs2Section::last) at += cover(checked_boot_block(file_, at));
    return at;
  }

  void read_sections(std::size_t at) {
    // Sections do not overlap, so a chain that is longer than the file runs in a circle.
    for (std::size_t total = 0; at != 0 && at != 0xFF000000;) {
      const auto type = Fs2Section{file_.u32(at)};
      const std::size_t stated = file_.u32(at + 4);
      const std::size_t size = type == Fs2Section::sized_in_bytes ? (stated + 3) / 4 * 4 : stated * 4;
      const std::string name = fmt::format("the section at {:#x}", at);
      if (!file_.holds(at, kFs2SectionHeaderSize + size + 4) && is_known_to_be_whole()) {
        file_.reject(fmt::format("gives {} an impossible size", name));
      }
      const ImageBytes section = file_.part(at, kFs2SectionHeaderSize + size + 4, name);
      read_section(type, section, section.part(kFs2SectionHeaderSize, size, name));
      total += cover(section);
      if (total > file_.size()) file_.reject("has sections that run in a circle");
      at = section.u32(12);
    }
  }

  void read_section(Fs2Section type, const ImageBytes& section, const ImageBytes& body) {
    if (type == Fs2Section::guids && section.u16(section.size() - 2) == 0xFFFF && body.u64(0) == ~std::uint64_t{0}) {
      has_blank_guids_ = true;
      return;
    }
    section.check_seal();
    if (type == Fs2Section::info) read_tags(body);
  }

  void read_tags(const ImageBytes& body) {
    std::size_t at = 0;
    while (Fs2Tag{body.u8(at)} != Fs2Tag::end) {
      const ImageBytes value = body.part(at + 4, body.u32(at) & 0xFFFFFF, "a tag of the info section");
      switch (Fs2Tag{body.u8(at)}) {
        case Fs2Tag::version: image_.version = {value.u16(0), value.u16(4), value.u16(6)}; break;
        case Fs2Tag::date: image_.date = date_from_bcd(value.u16(4), value.u8(6), value.u8(7)); break;
        case Fs2Tag::device: image_.device_id = value.u16(2); break;
        case Fs2Tag::psid: image_.psid = value.text(0, 16); break;
        case Fs2Tag::chips: image_.chips = read_chips(value); break;
        case Fs2Tag::builder: has_image_crc_ = true; break;
        default: break;
      }
      at += 4 + value.size();
    }
    if (at + 4 != body.size()) body.reject("goes on after its last tag");
  }

  /// Adds a part to the CRC of the whole image, and returns its size.
  std::size_t cover(const ImageBytes& part) {
    image_crc_ = software_crc(part.bytes(), image_crc_);
    return part.size();
  }

  const ImageBytes& file_;
  ImageBytes header_;
  FirmwareImage& image_;
  std::uint16_t image_crc_ = 0;
  bool has_image_crc_ = false;
  bool has_blank_guids_ = false;
};

}  // namespace

void read_fs2(const ImageBytes& file, FirmwareImage& image) { Fs2Reader(file, image).read(); }

}  // namespace fabric_inspect::firmware
