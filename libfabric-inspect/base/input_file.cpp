#include "base/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <tuple>
#include <utility>

#include "base/archive.hpp"
#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect {

namespace {

constexpr std::size_t kInputBlock = 1 << 16;

InputError cannot_unpack(const std::string& name, const ArchiveError& error) {
  return InputError(fmt::format("cannot unpack {}: {}", name, error.what()),
                    "copy it again if it was cut short, or save it as CSV if it is a workbook");
}

struct OpenedFile {
  OpenedFile(const std::string& path, const std::string& name)
      : descriptor(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!descriptor || ::fstat(descriptor.get(), &status) != 0) throw cannot_read(name, system_message(errno));
    first = archive.emplace(descriptor.get()).next();
  }

  Descriptor descriptor;
  struct stat status {};
  std::optional<Archive> archive;
  std::optional<Archive::Member> first;
};

class InputWalker {
 public:
  InputWalker(const std::string& path, const std::function<void(InputFile&)>& visit)
      : path_(path), name_(input_name(path)), visit_(visit) {}

  void visit_folder() {
    for (const std::filesystem::path& file : list_files()) {
      const std::string name = printable(file.string());
      std::optional<OpenedFile> opened;
      // It is opened when it is read, so that the visitor may go on without it. An archive here reads as empty.
      visit({InputFile::Place::in_folder, name, printable(file.lexically_relative(path_).string())},
            [&](std::span<char> into) {
              if (!opened) opened.emplace(file.string(), name);
              return opened->first && !opened->archive->is_tar_or_zip() ? opened->archive->read(into) : 0;
            });
    }
  }

  void visit_file() try {
    OpenedFile file(path_, name_);
    Archive& archive = *file.archive;
    if (!archive.is_tar_or_zip()) {
      const auto size = static_cast<std::uint64_t>(archive.is_compressed() ? 0 : file.status.st_size);
      return visit({.name = name_, .size = size},
                   [&](std::span<char> into) { return file.first ? archive.read(into) : 0; });
    }
    std::size_t count = 0;
    for (std::optional<Archive::Member> member = file.first; member; member = archive.next()) {
      check_count(++count);
      visit_member(archive, *member);
    }
  } catch (const ArchiveError& error) {
    throw cannot_unpack(name_, error);
  }

 private:
  std::vector<std::filesystem::path> list_files() const try {
    std::vector<std::pair<int, std::filesystem::path>> by_depth;
    std::size_t count = 0;
    std::filesystem::recursive_directory_iterator entry(path_,
                                                        std::filesystem::directory_options::skip_permission_denied);
    for (; entry != std::filesystem::end(entry); ++entry) {
      check_count(++count);
      if (std::error_code ignored; entry->is_regular_file(ignored)) by_depth.emplace_back(entry.depth(), entry->path());
    }
    std::ranges::sort(by_depth);
    std::vector<std::filesystem::path> files;
    files.reserve(by_depth.size());
    for (auto& each : by_depth) files.push_back(std::move(each.second));
    return files;
  } catch (const std::filesystem::filesystem_error& error) {
    throw cannot_read(name_, error.code().message());
  }

  void visit_member(Archive& archive, const Archive::Member& member) {
    if (member.needs_password) throw InputError(name_ + " needs a password", "unpack it, and give the folder");
    const std::string path = printable(std::filesystem::path(member.name).lexically_normal().relative_path().string());
    // What the visitor does not read is unpacked all the same, to get past it.
    const std::uint64_t at_least = unpacked_ + std::min(member.stated_size, kMostUnpackedBytes + 1);
    check_size(at_least);
    std::optional<Archive> inner;
    bool has_content = false;
    visit({InputFile::Place::in_archive, fmt::format("{} in {}", path, name_), path}, [&](std::span<char> into) {
      if (!inner) has_content = inner.emplace(Archive::of_member(archive)).next().has_value();
      return has_content ? inner->read(into) : 0;
    });
    unpacked_ = std::max(unpacked_, at_least);
  }

  void visit(const InputFile::Facts& facts, const InputFile::Reader& reader) {
    InputFile file(facts, [&](std::span<char> into) {
      try {
        const std::size_t size = reader(into);
        check_size(unpacked_ += size);
        return size;
      } catch (const ArchiveError& error) {
        throw cannot_unpack(facts.name, error);
      }
    });
    visit_(file);
    check_size(unpacked_);
  }

  void check_count(std::size_t count) const {
    if (count <= kMostInputFiles) return;
    throw InputError(fmt::format("{} is past the limit of {} files", name_, with_commas(kMostInputFiles)));
  }

  void check_size(std::uint64_t size) const {
    if (size > kMostUnpackedBytes) throw too_large(name_, kMostUnpackedBytes);
  }

  const std::string& path_;
  std::string name_;
  const std::function<void(InputFile&)>& visit_;
  std::uint64_t unpacked_ = 0;
};

}  // namespace

std::string_view InputFile::base_name() const {
  return std::string_view(facts_.path).substr(facts_.path.rfind('/') + 1);
}

std::string_view InputFile::folder() const {
  return std::string_view(facts_.path).substr(0, facts_.path.size() - base_name().size());
}

std::size_t InputFile::read(std::span<char> into) {
  has_failed_ = true;
  const std::size_t size = reader_(into);
  has_failed_ = false;
  return size;
}

void InputFile::fill(std::size_t size) {
  std::size_t filled = buffer_.size();
  if (has_ended_ || filled >= size) return;
  buffer_.resize(size);
  while (filled < size && !has_ended_) {
    const std::size_t got = read(std::span(buffer_).subspan(filled));
    filled += got;
    has_ended_ = got == 0;
  }
  buffer_.resize(filled);
}

std::string_view InputFile::head() {
  if (!std::exchange(has_begun_, true)) {
    fill(kInputBlock);
    if (buffer_.starts_with(kByteOrderMark)) buffer_.erase(0, kByteOrderMark.size());
  }
  return buffer_;
}

void InputFile::fill(std::size_t size, std::size_t limit) {
  if (facts_.size > limit) throw too_large(name(), limit);
  head();
  const std::size_t room = limit - taken_;
  fill(std::min(size, room));
  // One byte more in the buffer could double its room.
  std::array<char, 1> more;
  if (buffer_.size() == room && !has_ended_) has_ended_ = read(more) == 0;
  if (buffer_.size() > room || (buffer_.size() == room && !has_ended_)) throw too_large(name(), limit);
}

std::string InputFile::read_all(std::size_t limit) {
  fill(0, limit);
  buffer_.reserve(facts_.size + kInputBlock);
  while (!has_ended_) fill(buffer_.size() + kInputBlock, limit);
  return std::move(buffer_);
}

std::string InputFile::next_block(std::size_t limit, std::size_t (*cut)(std::string_view)) {
  for (std::size_t wanted = 4 * kInputBlock;; wanted *= 2) {
    fill(wanted, limit);
    const std::size_t size = has_ended_ ? buffer_.size() : cut(buffer_);
    if (size == 0 && !has_ended_) continue;
    std::string block = std::exchange(buffer_, buffer_.substr(size));
    block.resize(size);
    taken_ += size;
    return block;
  }
}

std::string_view InputFile::next_lines() {
  if (facts_.size > kMostUnpackedBytes) throw too_large(name(), kMostUnpackedBytes);
  head();
  buffer_.erase(0, visited_);
  for (fill(4 * kInputBlock);; fill(std::min(2 * buffer_.size(), kLongestInputLine + 1))) {
    std::size_t end = buffer_.rfind('\n');
    // A CR at the end of the buffer may have its LF still to come.
    if (end == std::string::npos) end = buffer_.rfind('\r', buffer_.size() - (has_ended_ ? 1 : 2));
    if (end == std::string::npos && buffer_.size() > kLongestInputLine) {
      throw InputError(
          fmt::format("{} has a line that is past the limit of {} MiB", name(), kLongestInputLine / kMebibyte));
    }
    if (end == std::string::npos && !has_ended_) continue;
    is_at_unended_line_ = end == std::string::npos;
    visited_ = is_at_unended_line_ ? buffer_.size() : end + 1;
    return std::string_view(buffer_).substr(0, visited_);
  }
}

void for_each_input_file(const std::string& path, const std::function<void(InputFile&)>& visit) {
  InputWalker walker(path, visit);
  std::error_code ignored;
  path != "-" && std::filesystem::is_directory(path, ignored) ? walker.visit_folder() : walker.visit_file();
}

}  // namespace fabric_inspect
