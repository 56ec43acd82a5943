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

constexpr std::size_t kArchiveBlock = 1 << 16;

la_ssize_t read_outer_member(archive* inner, void* outer, const void** bytes) {
  std::size_t size = 0;
  la_int64_t offset = 0;
  int status = ARCHIVE_OK;
  while (status == ARCHIVE_OK && size == 0) {
    status = archive_read_data_block(static_cast<archive*>(outer), bytes, &size, &offset);
  }
  if (status == ARCHIVE_OK || status == ARCHIVE_EOF) return static_cast<la_ssize_t>(size);
  archive_copy_error(inner, static_cast<archive*>(outer));
  return ARCHIVE_FATAL;
}

}  // namespace

Archive::Archive() : archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
}

Archive::Archive(int descriptor) : Archive() {
  accept_compression();
  archive_read_support_format_tar(archive_.get());
  archive_read_support_format_zip(archive_.get());
  if (archive_read_open_fd(archive_.get(), descriptor, kArchiveBlock) != ARCHIVE_OK) fail();
}

Archive Archive::of_member(Archive& outer) {
  Archive inner;
  inner.accept_compression();
  if (archive_read_open(inner.archive_.get(), outer.archive_.get(), nullptr, read_outer_member, nullptr) != ARCHIVE_OK)
    inner.fail();
  return inner;
}

void Archive::accept_compression() {
  archive_read_support_filter_gzip(archive_.get());
  archive_read_support_filter_bzip2(archive_.get());
  archive_read_support_filter_xz(archive_.get());
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_format_raw(archive_.get());
  archive_read_support_format_empty(archive_.get());
}

Archive::Archive(Kind kind, std::string_view bytes) : Archive() {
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

bool Archive::is_tar_or_zip() const {
  const int family = archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK;
  return family == ARCHIVE_FORMAT_TAR || family == ARCHIVE_FORMAT_ZIP;
}

bool Archive::is_compressed() const { return archive_filter_code(archive_.get(), 0) != ARCHIVE_FILTER_NONE; }

std::size_t Archive::read(std::span<char> into) {
  const la_ssize_t got = archive_read_data(archive_.get(), into.data(), into.size());
  if (got < 0) fail();
  return static_cast<std::size_t>(got);
}

void Archive::read_up_to(std::size_t size, std::string& bytes) {
  std::array<char, kArchiveBlock> block;
  while (bytes.size() < size) {
    const std::size_t got = read({block.data(), std::min(block.size(), size - bytes.size())});
    if (got == 0) return;
    bytes.append(block.data(), got);
  }
}

void Archive::fail() const {
  const char* message = archive_error_string(archive_.get());
  throw ArchiveError(message != nullptr ? printable(trim(message)) : "it cannot be unpacked");
}

}  // namespace fabric_inspect
