#include "saved/ibdiagnet/sections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"
#include "saved/damage.hpp"

namespace fabric_inspect::saved {

namespace {

/// A spreadsheet pads every row with separators, and may quote every cell.
constexpr std::string_view kPadding = ",;\t\" ";

std::optional<std::string_view> name_after(std::string_view mark, std::string_view line) {
  Scanner in(line);
  in.take("\"");
  if (!in.take(mark)) return std::nullopt;
  const std::string_view name = in.rest().substr(0, in.rest().find_last_not_of(kPadding) + 1);
  return name.empty() || name.size() > 100 || name.find_first_of(kPadding) != name.npos ? std::nullopt
                                                                                        : std::optional(name);
}

/// It is asked of every line of gigabytes, most of which start with a GUID.
bool may_be_mark(std::string_view line) { return !line.empty() && line[0] != '0'; }

class SectionSplitter {
 public:
  SectionSplitter(InputFile& file, std::span<const SectionReader> readers) : file_(file), readers_(readers) {}

  void add(std::string_view line, std::size_t number) {
    if (may_be_mark(line)) {
      if (const auto name = section_started_by(line)) return start(*name, number);
      if (const auto name = name_after("end_", line); name && column_key(*name) == column_key(open_)) return end();
    }
    if (reader_ == nullptr || line.find_first_not_of(kPadding) == line.npos || file_.is_at_unended_line()) return;
    if (!read_row_) return read_heading(line);
    const bool is_read = row_.split(line) && read_row_(row_, number);
    if (reader_->role == SectionReader::Role::hint || (!is_read && (line == heading_ || trim(line).starts_with('#'))))
      return;
    has_lost_rows_ = has_lost_rows_ || !is_read;
    if (!is_read || row_.is_damaged()) damage_.add(fmt::format("section {}", reader_->name), number);
  }

  SectionsRead finish() {
    if (!open_.empty())
      read_.gaps.push_back({{}, Cause::not_in_file, "the file is cut short, within section " + printable(open_)});
    std::ranges::move(damage_.gaps(), std::back_inserter(read_.gaps));
    return std::move(read_);
  }

 private:
  void start(std::string_view name, std::size_t number) {
    if (reader_ != nullptr)
      read_.gaps.push_back({{}, Cause::not_in_file, fmt::format("section {} has no end", reader_->name)});
    open_ = name;
    const auto found = std::ranges::find_if(readers_, [&](const SectionReader& each) {
      const std::string_view start = each.name.ends_with('_') ? name.substr(0, each.name.size()) : name;
      return each.name.size() == start.size() && contains_ignoring_case(start, each.name);
    });
    reader_ = found == readers_.end() ? nullptr : &*found;
    read_row_ = nullptr;
    has_lost_rows_ = false;
    if (reader_ == nullptr || read_.found.insert(reader_->name).second) return;
    has_lost_rows_ = read_.whole.erase(reader_->name) == 0;
    if (reader_->role != SectionReader::Role::once_in_a_run) return;
    throw InputError(fmt::format("{} holds a second section {}, from line {} on", file_.name(), reader_->name, number),
                     "keep each run in a file of its own");
  }

  void read_heading(std::string_view line) {
    const std::size_t first = line.find_first_of(",;\t");
    heading_ = line;
    row_ = TableRow(line, first == line.npos ? ',' : line[first], reader_->free_text);
    read_row_ = reader_->open(row_);
  }

  void end() {
    if (reader_ != nullptr && !has_lost_rows_) read_.whole.insert(reader_->name);
    reader_ = nullptr;
    open_.clear();
  }

  InputFile& file_;
  std::span<const SectionReader> readers_;
  SectionsRead read_;
  Damage damage_;

  std::string open_;  // the name of the present section
  const SectionReader* reader_ = nullptr;
  std::string heading_;
  TableRow row_;
  RowReader read_row_;  // empty until the heading has come
  bool has_lost_rows_ = false;
};

}  // namespace

SectionOpener each_row(RowReader reader) {
  return [reader = std::move(reader)](const TableRow&) { return reader; };
}

SectionOpener each_port(std::function<void(TableRow& row, PortKey port)> reader) {
  return [reader = std::move(reader)](const TableRow& heading) -> RowReader {
    return [reader, columns = PortColumns(heading)](TableRow& row, std::size_t) {
      const std::optional<PortKey> key = columns.key(row);
      if (key) reader(row, *key);
      return key.has_value();
    };
  };
}

std::optional<std::string_view> section_started_by(std::string_view line) { return name_after("start_", line); }

SectionsRead read_sections(InputFile& file, std::span<const SectionReader> readers) {
  SectionSplitter splitter(file, readers);
  file.for_each_line([&](std::string_view line, std::size_t number) { splitter.add(line, number); });
  return splitter.finish();
}

PortColumns::PortColumns(const TableRow& heading)
    : guid(heading.column("nodeguid")),
      port(heading.column(heading.has("portnum")      ? "portnum"
                          : heading.has("portnumber") ? "portnumber"
                                                      : "localportnum")) {}

std::optional<PortKey> PortColumns::key(TableRow& row) const {
  const std::optional<Guid> node = row.guid(guid);
  const std::optional<PortNumber> number = row.number<PortNumber>(port);
  return node && number && number != 255 ? std::optional(PortKey{{*node}, *number}) : std::nullopt;
}

}  // namespace fabric_inspect::saved
