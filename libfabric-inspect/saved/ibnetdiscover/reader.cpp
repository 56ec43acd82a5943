#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/lines.hpp"
#include "base/text.hpp"
#include "saved/ibnetdiscover/dump_assembler.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "saved/plain_text.hpp"

namespace fabric_inspect::saved {
namespace {

constexpr std::size_t kLongestDumpRecord = 4096;
constexpr std::size_t kMostWrappedPieces = 4;

/// Parses a line, mended in `spare` if that is needed.
DumpLine parse_mailed_line(std::string_view text, std::string& spare) {
  const DumpLine line = parse_dump_line(text);
  const auto is_plain = [](char c) { return static_cast<unsigned char>(c) < 0x80 && c != '\x1b'; };
  const bool is_done = line.is_whole() && text.find('\x1b') == std::string_view::npos;
  if (is_done || text.size() > kLongestDumpRecord || std::ranges::all_of(text, is_plain)) return line;
  spare = as_plain_text(text);
  return parse_dump_line(spare);
}

std::string_view without_mail_quotes(std::string_view text) {
  return trim(text.substr(std::min(text.find_first_not_of("> \t"), text.size())));
}

/// Hands lines to the assembler. It holds back one that is not whole, since a mail or a terminal may have wrapped it.
class LineMender {
 public:
  explicit LineMender(DumpAssembler& assembler) : assembler_(assembler) {}

  void read(std::string_view text) {
    for_each_line(text, [&](std::string_view line, std::size_t number) { add({line, number}); });
    // A last line that has no end and stops early was cut, unless all lines are that short.
    const bool may_be_cut = has_whole_lines_ && !text.ends_with('\n') && !text.ends_with('\r');
    while (!held_.empty()) release_first(may_be_cut && held_.back().text.end() == text.end() && held_.size() == 1);
  }

 private:
  struct Piece {
    std::string_view text;
    std::size_t number;
  };

  void add(Piece piece) {
    const DumpLine line = parse_mailed_line(piece.text, spare_);
    const bool is_record = line.type != DumpLine::Type::other && line.type != DumpLine::Type::unreadable;
    if (!held_.empty() && !is_record) return continue_held(piece);
    if (!held_.empty()) {
      while (!held_.empty()) release_first();
      return add(piece);
    }
    if (line.type == DumpLine::Type::unreadable || line.stops_early || line.has_damaged_field)
      return held_.push_back(piece);
    assembler_.add(line, piece.text, piece.number);
    has_whole_lines_ = has_whole_lines_ || line.peer;
  }

  void continue_held(Piece piece) {
    if (without_mail_quotes(piece.text).empty()) return;
    held_.push_back(piece);
    const bool fits = held_.front().text.size() + piece.text.size() <= kLongestDumpRecord;
    if (fits && join_held(std::string(held_.front().text), 1)) return held_.clear();
    if (!fits || held_.size() == kMostWrappedPieces) release_first();
  }

  /// Tries each break from `next` on with a blank, as a mail makes it, and without, as a terminal does.
  bool join_held(const std::string& start, std::size_t next) {
    if (next == held_.size()) {
      const DumpLine line = parse_mailed_line(start, spare_);
      if (line.is_whole()) assembler_.add(line, start, held_.front().number);
      return line.is_whole();
    }
    const std::string left(start, 0, start.find_last_not_of(" \t") + 1);
    const std::string right(without_mail_quotes(held_[next].text));
    return join_held(left + " " + right, next + 1) || join_held(left + right, next + 1);
  }

  /// Gives up on joining the first piece. The others get their own chance.
  void release_first(bool is_cut = false) {
    const std::vector<Piece> pieces = std::exchange(held_, {});
    const auto [text, number] = pieces.front();
    assembler_.add(is_cut ? DumpLine{.type = DumpLine::Type::unreadable} : parse_mailed_line(text, spare_), text,
                   number);
    for (const Piece piece : std::span(pieces).subspan(1)) add(piece);
  }

  DumpAssembler& assembler_;
  std::vector<Piece> held_;
  std::string spare_;
  bool has_whole_lines_ = false;
};

}  // namespace

bool looks_like_ibnetdiscover(std::string_view text) {
  bool found = false;
  std::string spare;
  for_each_line(text, [&](std::string_view line, std::size_t) {
    found = found || parse_mailed_line(line, spare).type != DumpLine::Type::other;
  });
  return found;
}

Fabric read_ibnetdiscover(std::string_view text, std::string_view name) {
  DumpAssembler assembler(name);
  LineMender(assembler).read(text);
  return assembler.finish();
}

}  // namespace fabric_inspect::saved
