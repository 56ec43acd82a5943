#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/table.hpp"
#include "firmware/burn/burn_json.hpp"
#include "ibfw/commands.hpp"

namespace fabric_inspect::cli {
namespace {

bool is_damaged(const FirmwareImage& image) { return image.integrity() == Integrity::damaged; }

std::string_view verdict_on(const FirmwareImage& image) {
  if (image.cause == ImageCause::truncated) return "is truncated";
  if (image.cause == ImageCause::encrypted) return "is encrypted or damaged";
  return is_damaged(image) ? "is damaged" : "is unchecked";
}

void print_images(std::ostream& out, const std::vector<FirmwareImage>& images) {
  Table table({{"Format"}, {"Version"}, {"PSID"}, {"Device"}, {"Date"}, {"Integrity"}, {"File"}});
  std::vector<std::string> remarks;
  for (const FirmwareImage& image : images) {
    const Tone tone = !image.cause ? Tone::good : is_damaged(image) ? Tone::bad : Tone::warning;
    table.add_row({image.format, image.version, image.psid, image.model(), image.date,
                   Cell(word(image.integrity()), tone), image.label()});
    if (image.cause) remarks.push_back(fmt::format("{} {}: {}", image.label(), verdict_on(image), image.detail));
  }
  table.print(out);
  remarks.erase(std::unique(remarks.begin(), remarks.end()), remarks.end());
  if (!remarks.empty()) out << '\n' << join(remarks, "\n") << '\n';
}

}  // namespace

void warn_of_skipped(const std::vector<firmware::SkippedFile>& skipped) {
  constexpr std::size_t most_foreign = 5;
  std::size_t foreign = 0;
  for (const firmware::SkippedFile& file : skipped) {
    if (!file.was_named && file.cause == firmware::FileSkipCause::foreign && ++foreign > most_foreign) continue;
    warn(fmt::format("{}: {}", file.file, file.detail));
  }
  if (foreign > most_foreign)
    warn(fmt::format("and {} without firmware", counted(foreign - most_foreign, "more file")));
}

Exit describe_images(const FirmwareOptions& options) {
  const firmware::ImageFiles files = firmware::find_images(options.paths);
  if (options.json) {
    firmware::write_images_json(std::cout, files);
  } else if (!files.images.empty()) {
    print_images(std::cout, files.images);
  }
  std::cout.flush();
  warn_of_skipped(files.skipped);
  if (std::ranges::any_of(files.skipped, &firmware::SkippedFile::was_named)) return Exit::bad_input;
  if (files.images.empty()) throw InputError("there is no firmware image in " + join(options.paths));
  if (std::ranges::count(files.skipped, firmware::FileSkipCause::unreadable, &firmware::SkippedFile::cause) != 0)
    return Exit::partial;
  return std::ranges::any_of(files.images, is_damaged) ? Exit::findings : Exit::clean;
}

}  // namespace fabric_inspect::cli
