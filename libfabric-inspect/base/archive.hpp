#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

struct archive;

namespace fabric_inspect {

/// In libarchive's words.
struct ArchiveError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Unpacks what it is given, which must outlive it. Throws ArchiveError.
class Archive {
 public:
  enum class Kind : std::uint8_t {
    zip,  // read by its index, as unzip does, so one that is cut short does not open
    xz,   // one nameless member
  };

  struct Member {
    std::string name;
    std::uint64_t stated_size = 0;
    bool needs_password = false;
  };

  Archive(Kind kind, std::string_view bytes);

  /// An open tar or zip file; any other file is one member. gzip, bzip2, xz and zstd are undone.
  explicit Archive(int descriptor);

  /// The present member of `outer` as the only one, without its own compression.
  static Archive of_member(Archive& outer);

  /// Moves to the next file.
  std::optional<Member> next();

  /// These two can tell once next() was called.
  bool is_tar_or_zip() const;
  bool is_compressed() const;

  /// Unpacks more of the present member, and gives how much: 0 at its end.
  std::size_t read(std::span<char> into);

  /// Unpacks more of the present member onto `bytes`, until they have that size or it ends.
  void read_up_to(std::size_t size, std::string& bytes);

 private:
  Archive();
  void accept_compression();
  [[noreturn]] void fail() const;

  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace fabric_inspect
