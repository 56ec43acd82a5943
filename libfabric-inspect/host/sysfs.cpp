// Files are read only with open() and opendir(): they are the calls that preloaded libraries, ibsim's among them,
// redirect.
#include "host/sysfs.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

#include "base/descriptor.hpp"
#include "base/text.hpp"

namespace fabric_inspect::host {
namespace {

struct CloseFolder {
  void operator()(DIR* folder) const { ::closedir(folder); }
};
using Folder = std::unique_ptr<DIR, CloseFolder>;

}  // namespace

std::optional<std::string> read_bytes(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 4096> page;
  const ssize_t size = file ? ::read(file.get(), page.data(), page.size()) : -1;
  if (size < 0) return std::nullopt;
  return std::string(page.data(), static_cast<std::size_t>(size));
}

std::optional<std::string> read_attribute(const std::string& path) {
  const std::optional<std::string> bytes = read_bytes(path);
  return bytes ? std::optional(printable(trim(*bytes))) : std::nullopt;
}

std::optional<std::string> link_target_name(const std::string& path) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::read_symlink(path, error);
  return error ? std::nullopt : std::optional(printable(target.filename().string()));
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  const Folder folder(::opendir(path.c_str()));
  while (const dirent* entry = folder ? ::readdir(folder.get()) : nullptr) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  std::ranges::sort(names, natural_less);
  return names;
}

bool folder_exists(const std::string& path) { return Folder(::opendir(path.c_str())) != nullptr; }

}  // namespace fabric_inspect::host
