#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect {

std::string read_file(const std::string& path, std::size_t limit) {
  const auto unreadable = [&](int error_number) { return cannot_read(input_name(path), system_message(error_number)); };

  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw unreadable(errno);
  if (static_cast<std::size_t>(status.st_size) > limit) throw too_large(input_name(path), limit);

  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 1 << 16> block;
  while (const ssize_t size = ::read(file.get(), block.data(), block.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) throw unreadable(errno);
    if (bytes.size() + size > limit) throw too_large(input_name(path), limit);
    bytes.append(block.data(), size);
  }
  return bytes;
}

std::string read_text_file(const std::string& path, std::size_t limit) {
  std::string text = read_file(path, limit);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::string input_name(std::string_view path) { return path == "-" ? "standard input" : printable(path); }

InputError too_large(const std::string& name, std::uint64_t limit) {
  return InputError(fmt::format("{} is larger than the limit of {} MiB", name, with_commas(limit / kMebibyte)),
                    "check that it is the right file");
}

InputError cannot_read(const std::string& name, const std::string& why) {
  return InputError(fmt::format("cannot read {}: {}", name, why));
}

std::string system_message(int error_number) { return std::generic_category().message(error_number); }

}  // namespace fabric_inspect
