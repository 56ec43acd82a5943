#include "firmware/image/image_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/archive.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "firmware/image/image_reader.hpp"

namespace fabric_inspect::firmware {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostUnpacked = 8 * kLargestImage;  // from one zip file

/// Thrown for a file that holds no image to speak of.
struct Skip {
  FileSkipCause cause;
  std::string detail;
};

Skip over_limit(std::string_view what, std::size_t limit) {
  return {FileSkipCause::too_large,
          fmt::format("{} the limit of {} MiB, which is above any image", what, with_commas(limit / kMebibyte))};
}

Skip not_an_image(std::string_view bytes) {
  const auto unsupported = [](std::string_view what) {
    return Skip{FileSkipCause::unsupported, fmt::format("{}, which is not read; use the board's .bin or .zip", what)};
  };
  if (file_kind(bytes) == FileKind::mfa) return unsupported("an MFA archive");
  if (file_kind(bytes) == FileKind::pldm) return unsupported("a PLDM package");
  if (is_flash_dump(bytes)) return unsupported("a raw dump of a flash chip");
  return {FileSkipCause::foreign, bytes.empty() ? "not a firmware image: the file is empty" : "not a firmware image"};
}

bool holds_images(FileKind kind) { return kind == FileKind::image || kind == FileKind::mfa2; }

/// A first pass, which refuses what is too large before anything is unpacked.
void check_zip_index(std::string_view bytes) {
  Archive zip(Archive::Kind::zip, bytes);
  std::size_t total = 0, count = 0;
  while (const auto member = zip.next()) {
    if (member->needs_password) throw Skip{FileSkipCause::unreadable, "the zip file needs a password"};
    if (member->stated_size > kLargestImage) throw over_limit("a member unpacks to more than", kLargestImage);
    total += member->stated_size;
    if (total > kMostUnpacked) throw over_limit("its members unpack to more than", kMostUnpacked);
    if (++count > kMostImageFiles) {
      throw Skip{FileSkipCause::too_large, fmt::format("it has more than {} members", with_commas(kMostImageFiles))};
    }
  }
}

std::vector<FirmwareImage> read_zip_member(Archive& zip, const Archive::Member& member, Skip& otherwise) {
  try {
    std::string bytes;
    zip.read_up_to(kMagicSize, bytes);
    const FileKind kind = file_kind(bytes);
    if (kind == FileKind::zip)
      otherwise = {FileSkipCause::unsupported, "zip files inside a zip file; unpack the outer one"};
    if (kind == FileKind::mfa || kind == FileKind::pldm) otherwise = not_an_image(bytes);
    if (!holds_images(kind)) return {};

    bytes.reserve(member.stated_size);
    zip.read_up_to(member.stated_size + 1, bytes);
    if (bytes.size() != member.stated_size) throw ArchiveError("its size is not the stated one");
    return read_images(bytes);
  } catch (const ArchiveError& error) {
    return {{.cause = ImageCause::bad_checksum, .detail = fmt::format("it cannot be unpacked: {}", error.what())}};
  }
}

std::vector<FirmwareImage> read_zip(std::string_view bytes) {
  std::vector<FirmwareImage> images;
  Skip otherwise{FileSkipCause::foreign, "a zip file that holds no firmware image"};
  try {
    check_zip_index(bytes);
    Archive zip(Archive::Kind::zip, bytes);
    while (const auto member = zip.next()) {
      for (FirmwareImage& image : read_zip_member(zip, *member, otherwise)) {
        images.emplace_back(std::move(image)).member = member->name;
      }
    }
  } catch (const ArchiveError& error) {
    const bool has_index = bytes.rfind("PK\x05\x06") < bytes.size() - std::min<std::size_t>(bytes.size(), 21);
    images.push_back({.cause = has_index ? ImageCause::malformed : ImageCause::truncated,
                      .detail = has_index ? fmt::format("the zip file cannot be read: {}", error.what())
                                          : "the zip file ends before its index"});
  }
  if (images.empty()) throw Skip(std::move(otherwise));
  return images;
}

/// Spares reading all of whatever else a folder holds.
bool starts_as_foreign(const fs::path& path) {
  std::string start(kMagicSize, '\0');
  return std::ifstream(path, std::ios::binary).read(start.data(), kMagicSize) && file_kind(start) == FileKind::foreign;
}

std::vector<FirmwareImage> read_image_file(const fs::path& path, bool was_named) {
  std::error_code error;
  if (!fs::is_regular_file(path, error))
    throw Skip{FileSkipCause::unreadable, error ? error.message() : "not a plain file"};
  if (!was_named && starts_as_foreign(path)) throw not_an_image("something else");
  if (fs::file_size(path, error) > kLargestImage) throw over_limit("larger than", kLargestImage);
  try {
    const std::string bytes = read_file(fs::absolute(path), kLargestImage);
    if (file_kind(bytes) == FileKind::zip) return read_zip(bytes);
    if (!holds_images(file_kind(bytes))) throw not_an_image(bytes);
    return read_images(bytes);
  } catch (const InputError& unreadable) {
    throw Skip{FileSkipCause::unreadable, unreadable.what()};
  }
}

class ImageFinder {
 public:
  ImageFiles found;

  void add_named(const std::string& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw InputError(fmt::format("cannot read {}: {}", path, error.message()));
    if (!fs::is_directory(status)) return add_file(path, true);

    std::vector<std::string> files;
    list_files(path, files);
    std::ranges::sort(files, natural_less);
    for (const std::string& file : files) add_file(file, false);
  }

 private:
  /// Follows links, and enters each folder once.
  void list_files(const fs::path& folder, std::vector<std::string>& files) {
    if (!is_new(folder)) return;
    std::error_code error, ignored;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      if (++entries_ > kMostImageFiles) {
        throw InputError(fmt::format("the folders hold more than {} files", with_commas(kMostImageFiles)),
                         "name those that hold the images");
      }
      if (entry->is_directory(ignored)) {
        list_files(entry->path(), files);
      } else {
        files.push_back(entry->path());
      }
    }
    if (error) found.skipped.push_back({folder, FileSkipCause::unreadable, error.message()});
  }

  void add_file(const std::string& path, bool was_named) {
    if (!is_new(path)) return;
    try {
      for (FirmwareImage& image : read_image_file(path, was_named)) {
        found.images.emplace_back(std::move(image)).file = path;
      }
    } catch (const Skip& skip) {
      found.skipped.push_back({path, skip.cause, skip.detail, was_named});
    }
  }

  bool is_new(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return error || seen_.insert(real).second;
  }

  std::set<std::string> seen_;
  std::size_t entries_ = 0;
};

}  // namespace

ImageFiles find_images(const std::vector<std::string>& paths) {
  ImageFinder finder;
  for (const std::string& path : paths) finder.add_named(path);
  return std::move(finder.found);
}

}  // namespace fabric_inspect::firmware
