#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

struct archive;

namespace fabric_inspect {

/// In libarchive's words.
struct ArchiveError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Unpacks bytes in memory, which must outlive it. Throws ArchiveError.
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

  /// Moves to the next file.
  std::optional<Member> next();

  /// Unpacks more of the present member onto `bytes`, until they have that size or it ends.
  void read_up_to(std::size_t size, std::string& bytes);

 private:
  [[noreturn]] void fail() const;

  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace fabric_inspect
