// Finds firmware images in files, zip files and folders. Nothing is unpacked to disk.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/firmware_image.hpp"

namespace fabric_inspect::firmware {

inline constexpr std::size_t kMostImageFiles = 10'000;  // below all folders, and in one zip file

enum class FileSkipCause : std::uint8_t { foreign, unsupported, too_large, unreadable };
constexpr auto words_of(FileSkipCause) { return words("foreign", "unsupported", "too_large", "unreadable"); }

struct SkippedFile {
  std::string file;
  FileSkipCause cause = FileSkipCause::foreign;
  std::string detail;
  bool was_named = false;  // by the user, not found in a folder
};

struct ImageFiles {
  std::vector<FirmwareImage> images;
  std::vector<SkippedFile> skipped;
};

/// In the order of the paths, and by name within a folder; each file once. Throws InputError for a path that is not
/// there, or folders with more than kMostImageFiles.
ImageFiles find_images(const std::vector<std::string>& paths);

}  // namespace fabric_inspect::firmware
