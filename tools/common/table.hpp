#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/words.hpp"
#include "common/colour.hpp"
#include "common/command_line.hpp"
#include "model/link_rate.hpp"

namespace fabric_inspect::cli {

/// Made from text, a number, a word, or anything with a to_string(). What is unknown shows as "-".
struct Cell {
  std::string text;
  Tone tone = Tone::plain;

  Cell(std::string content, Tone content_tone = Tone::plain) : text(std::move(content)), tone(content_tone) {}
  Cell(std::string_view content, Tone content_tone = Tone::plain) : text(content), tone(content_tone) {}
  Cell(const char* content, Tone content_tone = Tone::plain) : text(content), tone(content_tone) {}
  Cell(std::nullopt_t) : text("-"), tone(Tone::dim) {}
  Cell(std::integral auto number) : text(std::to_string(number)) {}
  Cell(Worded auto choice) : text(word(choice)) {}
  Cell(ReportedRate rate) : Cell(rate.empty() ? Cell(std::nullopt) : Cell(to_string(rate))) {}
  template <class T>
  requires requires(const T& value) { to_string(value); }
  Cell(const T& value) : text(to_string(value)) {}
  template <class T>
  Cell(const std::optional<T>& maybe) : Cell(maybe ? Cell(*maybe) : Cell(std::nullopt)) {}
};

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string heading;
  Align align = Align::left;
};

/// Aligned columns. Where every heading is empty there is no heading line.
class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add_row(std::vector<Cell> cells);
  bool empty() const { return rows_.empty(); }
  void print(std::ostream& out, std::size_t indent = 0) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace fabric_inspect::cli
