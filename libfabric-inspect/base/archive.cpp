#include "base/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <new>

#include "base/text.hpp"

namespace fabric_inspect {
namespace {

/// libarchive converts names to the thread's character set, and drops those that do not fit it.
class Utf8Names {
 public:
  Utf8Names() : before_(uselocale(utf8())) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static const auto locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }
  locale_t before_;
};

}  // namespace

Archive::Archive(Kind kind, std::string_view bytes) : archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  if (kind == Kind::zip) {
    archive_read_support_format_zip_seekable(archive_.get());
  } else {
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_format_raw(archive_.get());
  }
  if (archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) fail();
}

std::optional<Archive::Member> Archive::next() {
  const Utf8Names utf8_names;
  archive_entry* entry = nullptr;
  do {
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status < ARCHIVE_WARN) fail();
  } while (archive_entry_filetype(entry) != AE_IFREG);
  const char* name = archive_entry_pathname(entry);
  return Member{.name = name != nullptr ? name : "",
                .stated_size = static_cast<std::uint64_t>(archive_entry_size(entry)),
                .needs_password = archive_entry_is_encrypted(entry) != 0};
}

void Archive::read_up_to(std::size_t size, std::string& bytes) {
  std::array<char, 1 << 16> block;
  while (bytes.size() < size) {
    const la_ssize_t got = archive_read_data(archive_.get(), block.data(), std::min(block.size(), size - bytes.size()));
    if (got < 0) fail();
    if (got == 0) return;
    bytes.append(block.data(), got);
  }
}

void Archive::fail() const {
  const char* message = archive_error_string(archive_.get());
  throw ArchiveError(message != nullptr ? printable(trim(message)) : "it cannot be unpacked");
}

}  // namespace fabric_inspect
