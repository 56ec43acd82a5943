#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect {

std::string read_file(const std::string& path, std::size_t limit) {
  const auto unreadable = [&](int error_number) {
    return InputError(fmt::format("cannot read {}: {}", input_name(path), system_message(error_number)));
  };
  const auto too_large = [&] {
    return InputError(
        fmt::format("{} is larger than the limit of {} MiB", input_name(path), with_commas(limit / kMebibyte)),
        "check that it is the right file");
  };

  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw unreadable(errno);
  if (static_cast<std::size_t>(status.st_size) > limit) throw too_large();

  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 1 << 16> block;
  while (const ssize_t size = ::read(file.get(), block.data(), block.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) throw unreadable(errno);
    if (bytes.size() + size > limit) throw too_large();
    bytes.append(block.data(), size);
  }
  return bytes;
}

std::string read_text_file(const std::string& path, std::size_t limit) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text = read_file(path, limit);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

std::string input_name(std::string_view path) { return path == "-" ? "standard input" : printable(path); }

std::string system_message(int error_number) { return std::generic_category().message(error_number); }

}  // namespace fabric_inspect
