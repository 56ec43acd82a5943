#include "common/table.hpp"

#include <algorithm>
#include <ostream>

#include "base/text.hpp"

namespace fabric_inspect::cli {
namespace {

/// A longer cell sticks out, so that one odd description does not widen every line.
constexpr std::size_t kWidestColumn = 72;

}  // namespace

void Table::add_row(std::vector<Cell> cells) {
  cells.resize(columns_.size(), "");
  for (Cell& cell : cells) cell.text = printable(cell.text);
  rows_.push_back(std::move(cells));
}

void Table::print(std::ostream& out, std::size_t indent) const {
  std::vector<Cell> headings;
  std::vector<std::size_t> widths;
  for (const Column& column : columns_) {
    headings.emplace_back(column.heading, Tone::heading);
    widths.push_back(display_width(column.heading));
  }
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t width = display_width(row[i].text);
      if (width <= kWidestColumn) widths[i] = std::max(widths[i], width);
    }
  }

  const auto print_row = [&](const std::vector<Cell>& row) {
    std::string line(indent, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths[i] - std::min(widths[i], display_width(row[i].text));
      const bool is_right = columns_[i].align == Align::right;
      line.append(is_right ? padding : 0, ' ');
      if (!row[i].text.empty()) line += paint(row[i].text, row[i].tone);
      line.append((is_right ? 0 : padding) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out << line << '\n';
  };
  if (std::ranges::any_of(headings, [](const Cell& cell) { return !cell.text.empty(); })) print_row(headings);
  std::ranges::for_each(rows_, print_row);
}

}  // namespace fabric_inspect::cli
