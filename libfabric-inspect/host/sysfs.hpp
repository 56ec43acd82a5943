// Reading sysfs, where any file can be missing or fail on read.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fabric_inspect::host {

inline constexpr const char* kSysfsRoot = "/sys";

/// A file's text, printable and without outer blanks.
std::optional<std::string> read_attribute(const std::string& path);

/// The first 4,096 bytes of a file, as they are.
std::optional<std::string> read_bytes(const std::string& path);

/// The last name in a symbolic link, such as the PCI address that `device` leads to.
std::optional<std::string> link_target_name(const std::string& path);

/// The names in a folder, in natural order. None where it is missing.
std::vector<std::string> list_folder(const std::string& path);

bool folder_exists(const std::string& path);

}  // namespace fabric_inspect::host
