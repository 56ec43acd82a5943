// Files that are read once from start to end, whether they lie alone, in a folder or in an archive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/file.hpp"
#include "base/lines.hpp"

namespace fabric_inspect {

/// Of all that one path stands for, once it is unpacked.
inline constexpr std::uint64_t kMostUnpackedBytes = 8192 * kMebibyte;
inline constexpr std::size_t kMostInputFiles = 100'000;
inline constexpr std::size_t kLongestInputLine = kMebibyte;

/// Unpacked, and without a UTF-8 byte-order mark. Reading throws InputError.
class InputFile {
 public:
  enum class Place : std::uint8_t { alone, in_folder, in_archive };

  struct Facts {
    Place place = Place::alone;
    std::string name;        // for messages
    std::string path;        // within its folder or archive, made printable
    std::uint64_t size = 0;  // 0 where only reading tells
  };

  /// Fills some of the span, and gives how much: 0 at the end.
  using Reader = std::function<std::size_t(std::span<char>)>;

  InputFile(Facts facts, Reader reader) : facts_(std::move(facts)), reader_(std::move(reader)) {}

  Place place() const { return facts_.place; }
  const std::string& name() const { return facts_.name; }
  /// The two parts of its path within the folder or archive.
  std::string_view folder() const;
  std::string_view base_name() const;

  /// Enough of its start to tell what it is. It lasts until more is read.
  std::string_view head();

  std::string read_all(std::size_t limit);

  /// The file in pieces, and then an empty one. `cut` tells how much of a text may be one piece, or 0 if it needs more.
  std::string next_block(std::size_t limit, std::size_t (*cut)(std::string_view));

  /// Calls `visit(line, number)` as for_each_line() does, and holds only a few lines at a time.
  void for_each_line(auto visit) {
    std::size_t number = 0;
    for (std::string_view lines = next_lines(); !lines.empty(); lines = next_lines()) {
      fabric_inspect::for_each_line(lines, [&](std::string_view line, std::size_t) { visit(line, ++number); });
    }
  }

  /// Whether the line being visited is the last and has no end, so that it may have been cut.
  bool is_at_unended_line() const { return is_at_unended_line_; }

  /// Whether its bytes could not be had, as against understood.
  bool has_failed() const { return has_failed_; }

 private:
  std::size_t read(std::span<char> into);
  /// Until the buffer has that size, or the file ends.
  void fill(std::size_t size);
  /// The same, but throws where the file goes on beyond the limit.
  void fill(std::size_t size, std::size_t limit);
  std::string_view next_lines();

  Facts facts_;
  Reader reader_;
  std::string buffer_;
  std::size_t visited_ = 0;  // of the buffer
  std::size_t taken_ = 0;    // in the blocks before it
  bool has_begun_ = false;
  bool has_ended_ = false;
  bool has_failed_ = false;
  bool is_at_unended_line_ = false;
};

/// Visits the file at a path, or standard input for "-"; or each file of a tar or zip archive; or each file in and
/// below a folder, those nearest its top first. Any of them may be compressed. Throws InputError.
void for_each_input_file(const std::string& path, const std::function<void(InputFile&)>& visit);

}  // namespace fabric_inspect
