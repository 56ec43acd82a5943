#include <array>
#include <string>
#include <utility>

#include "base/lines.hpp"
#include "formats/dump_assembler.hpp"
#include "formats/ibnetdiscover.hpp"
#include "formats/scanner.hpp"

namespace fabric_inspect {
namespace {

constexpr std::size_t kLongestDumpRecord = 4096;

/// Undoes a mail program's typography.
std::string with_plain_punctuation(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 5> marks{
      {{"\u00A0", ' '}, {"\u201C", '"'}, {"\u201D", '"'}, {"\u2018", '\''}, {"\u2019", '\''}}};
  std::string plain;
  while (!text.empty()) {
    const auto* mark = std::ranges::find_if(marks, [&](const auto& each) { return text.starts_with(each.first); });
    plain += mark == marks.end() ? text[0] : mark->second;
    text.remove_prefix(mark == marks.end() ? 1 : mark->first.size());
  }
  return plain;
}

/// Parses a line, mended in `spare` if that is needed.
DumpLine parse_mailed_line(std::string_view text, std::string& spare) {
  const DumpLine line = parse_dump_line(text);
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  if (line.is_whole() || text.size() > kLongestDumpRecord || std::ranges::all_of(text, is_ascii)) return line;
  spare = with_plain_punctuation(text);
  return parse_dump_line(spare);
}

/// Hands lines to the assembler. It holds back one that is not whole, since a mail or a terminal may have wrapped it.
class LineMender {
 public:
  explicit LineMender(DumpAssembler& assembler) : assembler_(assembler) {}

  void add(std::string_view text, std::size_t number) {
    const DumpLine line = parse_mailed_line(text, spare_);
    if (!held_.empty() && !line.is_whole() && join_to_held(text)) return;
    release();
    if (line.type == DumpLine::Type::unreadable || line.stops_early) {
      held_ = text;
      held_number_ = number;
    } else {
      assembler_.add(line, text, number);
      has_whole_lines_ = has_whole_lines_ || line.peer;
    }
  }

  /// A last line that has no end and stops early was cut, unless all lines are that short.
  void finish(bool last_line_ended) {
    if (held_.empty() || last_line_ended || !has_whole_lines_) return release();
    assembler_.add({.type = DumpLine::Type::unreadable}, held_, held_number_);
  }

 private:
  bool join_to_held(std::string_view text) {
    Scanner in(text);
    while (in.take(">")) continue;
    if (in.rest().empty() || in.rest().starts_with('[') || held_.size() + text.size() > kLongestDumpRecord)
      return false;
    const std::string_view start = held_.substr(0, held_.find_last_not_of(" \t") + 1);
    for (const char* glue : {" ", ""}) {
      const std::string joined = std::string(start).append(glue).append(in.rest());
      const DumpLine line = parse_mailed_line(joined, held_spare_);
      if (!line.is_whole()) continue;
      assembler_.add(line, joined, held_number_);
      held_ = {};
      return true;
    }
    return false;
  }

  void release() {
    if (!held_.empty()) assembler_.add(parse_mailed_line(held_, held_spare_), held_, held_number_);
    held_ = {};
  }

  DumpAssembler& assembler_;
  std::string_view held_;
  std::size_t held_number_ = 0;
  std::string spare_;
  std::string held_spare_;
  bool has_whole_lines_ = false;
};

}  // namespace

bool looks_like_ibnetdiscover(std::string_view text) {
  bool found = false;
  std::string spare;
  for_each_line(text, [&](std::string_view line, std::size_t) {
    using enum DumpLine::Type;
    const DumpLine::Type type = found ? other : parse_mailed_line(line, spare).type;
    found = found || (type != other && type != unreadable);
  });
  return found;
}

Fabric read_ibnetdiscover(std::string_view text, std::string_view name) {
  DumpAssembler assembler(name);
  LineMender mender(assembler);
  for_each_line(text, [&](std::string_view line, std::size_t number) { mender.add(line, number); });
  mender.finish(text.ends_with('\n') || text.ends_with('\r'));
  return assembler.finish();
}

}  // namespace fabric_inspect
