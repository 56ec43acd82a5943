#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <tuple>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/file.hpp"

namespace fabric_inspect {
namespace {

InputError unwritable(const std::string& path, int error_number) {
  return InputError(fmt::format("cannot write {}: {}", path, system_message(error_number)));
}

TextSink sink_into(const Descriptor& file, const std::string& path) {
  return [&](std::string_view piece) {
    while (!piece.empty()) {
      const ssize_t size = ::write(file.get(), piece.data(), piece.size());
      if (size < 0 && errno != EINTR) throw unwritable(path, errno);
      if (size > 0) piece.remove_prefix(size);
    }
  };
}

/// Where symbolic links lead, even to a file that is yet to be made.
std::filesystem::path final_target(const std::string& path) {
  std::filesystem::path target = path;
  std::error_code no_link;
  for (int hops = 0; hops < 40; ++hops) {
    const std::filesystem::path next = std::filesystem::read_symlink(target, no_link);
    if (no_link) return target;
    target = target.parent_path() / next;
  }
  throw unwritable(path, ELOOP);
}

}  // namespace

void check_replaceable(const std::string& path) {
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (path.empty()) throw InputError("the name of the file to write is empty");
  if (exists && S_ISDIR(status.st_mode)) throw unwritable(path, EISDIR);
  if (exists && ::access(path.c_str(), W_OK) != 0) throw unwritable(path, errno);
  if (exists && !S_ISREG(status.st_mode)) return;
  if (::access((final_target(path).parent_path() / ".").c_str(), W_OK) != 0) throw unwritable(path, errno);
}

void replace_file(const std::string& path, std::string_view content) {
  replace_file_in_pieces(path, [&](const TextSink& sink) { sink(content); });
}

void replace_file_in_pieces(const std::string& path, const std::function<void(const TextSink&)>& produce) {
  check_replaceable(path);
  struct stat old {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const Descriptor device(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!device) throw unwritable(path, errno);
    return produce(sink_into(device, path));
  }

  // Not mkstemp(), whose file would lack the mode that the umask and the folder give a new one.
  std::uint64_t salt = 0;
  if (::getrandom(&salt, sizeof salt, 0) < 0) throw unwritable(path, errno);
  const std::filesystem::path target = final_target(path);
  const std::filesystem::path draft = target.parent_path() / fmt::format(".fabric-inspect-{:016x}", salt);
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
  if (!file) throw unwritable(path, errno);
  if (exists) std::ignore = ::fchown(file.get(), old.st_uid, old.st_gid);  // only root may give a file away
  try {
    if (exists && ::fchmod(file.get(), old.st_mode & 0777) != 0) throw unwritable(path, errno);
    produce(sink_into(file, path));
    if (::fsync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) throw unwritable(path, errno);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace fabric_inspect
