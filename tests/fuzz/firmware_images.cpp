#include <sstream>

#include "firmware/burn/burn_json.hpp"
#include "firmware/image/image_bytes.hpp"
#include "firmware/image/image_reader.hpp"
#include "fuzz/fuzzers.hpp"
#include "fuzz/harness.hpp"

namespace fabric_inspect::fuzz {
namespace {

/// Makes an image's checksums good again, so that a change reaches the code behind them.
class Resealer {
 public:
  explicit Resealer(std::string_view image) : bytes_(image) {}

  std::string finish() && {
    try {
      const bool is_fs2 = firmware::read_bare_image(bytes_).format == ImageFormat::fs2;
      is_fs2 ? seal_chain() : seal_tables();
    } catch (const firmware::ImageDamage&) {
      // As far as it goes.
    }
    return std::move(bytes_);
  }

 private:
  firmware::ImageBytes file() const { return firmware::ImageBytes(bytes_); }

  void put_crc(std::size_t at, const firmware::ImageBytes& covered) {
    const std::uint16_t crc = firmware::software_crc(covered.bytes());
    file().part(at, 2, "a CRC");
    bytes_[at] = static_cast<char>(crc >> 8);
    bytes_[at + 1] = static_cast<char>(crc);
  }

  void seal(std::size_t at, std::size_t size) { put_crc(at + size - 2, file().part(at, size - 4, "a part")); }

  void seal_chain() {
    std::size_t at = 0x38 + (std::size_t{file().u32(0x3C)} + 4) * 4;
    for (int count = 0; count < 16 && at != 0; ++count, at = file().u32(at + 12)) {
      seal(at, std::size_t{file().u32(at + 4)} * 4 + 20);
    }
  }

  void seal_tables() {
    for (const char* name : {"ITOC", "DTOC"}) {
      const std::size_t table = bytes_.find(name);
      if (table == std::string::npos) continue;
      seal(table, 32);
      for (std::size_t entry = table + 32; file().u8(entry) != 0xFF; entry += 32) {
        const std::size_t at = file().u32(entry + 0x14) & 0x7FFFFFFC, size = file().u32(entry) & 0xFFFFFC;
        if (file().holds(at, size)) put_crc(entry + 0x1A, file().part(at, size, "a section"));
        seal(entry, 32);
      }
    }
  }

  std::string bytes_;
};

}  // namespace

void firmware_image(std::string_view input) {
  firmware::ImageFiles files = firmware::find_images({as_file(input)});
  const auto is_damaged = [](const FirmwareImage& image) { return image.integrity() == Integrity::damaged; };
  const bool is_refused = files.images.empty() || std::ranges::any_of(files.images, is_damaged);
  if (firmware::file_kind(input) == firmware::FileKind::image)
    files.images.push_back(firmware::read_bare_image(Resealer(input).finish()));

  std::ostringstream out;
  firmware::write_images_json(out, files);
  require_printable(out.str());
  if (is_refused) throw InputError("it is no whole image");
}

}  // namespace fabric_inspect::fuzz
