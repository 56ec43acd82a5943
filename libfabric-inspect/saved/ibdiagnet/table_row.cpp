#include "saved/ibdiagnet/table_row.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "base/words.hpp"

namespace fabric_inspect::saved {

namespace {

std::string_view without_blanks_around(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_quotes(std::string_view cell) {
  cell = without_blanks_around(cell);
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"' ? cell.substr(1, cell.size() - 2) : cell;
}

/// Where the cell ends whose quote opens at `open`: after a quote that only blanks part from a separator.
std::size_t end_of_quoted(std::string_view line, std::size_t open, char separator) {
  for (std::size_t quote = line.find('"', open + 1); quote != line.npos; quote = line.find('"', quote + 1)) {
    const std::size_t next = std::min(line.find_first_not_of(' ', quote + 1), line.size());
    if (next == line.size() || line[next] == separator) return next;
  }
  return line.npos;
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '\t' || c == '_'; });
  return key;
}

bool is_no_value(std::string_view text) {
  constexpr auto marks = words("n/a", "na", "-1", "err", "null");
  return text.size() <= 4 && std::ranges::count(marks, lower_case(text)) > 0;
}

std::optional<double> leading_number(std::string_view text) {
  text = trim(text);
  double number = 0;
  const bool found = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{};
  return found && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

TableRow::TableRow(std::string_view heading, char separator, std::string_view free_text) : separator_(separator) {
  split_cells(heading);
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    const std::string_view name = without_quotes(cells_[index]);
    if (name.empty()) continue;
    columns_.try_emplace(column_key(name), Column{index});
    width_ = index + 1;
  }
  free_text_ = column(free_text);
  cells_.clear();
}

void TableRow::split_cells(std::string_view line) {
  cells_.clear();
  bool may_close = true;
  for (std::size_t start = 0; start <= line.size();) {
    std::size_t end = start;
    while (end < line.size() && line[end] == ' ') ++end;
    if (may_close && end < line.size() && line[end] == '"') {
      const std::size_t closed = end_of_quoted(line, end, separator_);
      may_close = closed != line.npos;
      if (may_close) end = closed;
    }
    while (end < line.size() && line[end] != separator_) ++end;
    cells_.push_back(line.substr(start, end - start));
    start = end + 1;
  }
}

bool TableRow::split(std::string_view line, bool may_stop_early) {
  is_damaged_ = false;
  split_cells(line);
  while (cells_.size() > width_ && without_quotes(cells_.back()).empty()) cells_.pop_back();
  if (cells_.size() > width_ && free_text_ != Column::absent) {
    const auto first = cells_.begin() + static_cast<std::ptrdiff_t>(free_text_);
    const auto last = first + static_cast<std::ptrdiff_t>(cells_.size() - width_);
    const std::string_view text(first->begin(), last->end());
    if (trim(text).starts_with('"') != trim(text).ends_with('"')) return false;
    *cells_.erase(first, last) = text;
  }
  return cells_.size() == width_ || (may_stop_early && cells_.size() < width_);
}

TableRow::Column TableRow::column(std::string_view key) const {
  const auto found = columns_.find(key);
  return found == columns_.end() ? Column::absent : found->second;
}

std::string_view TableRow::cell_at(Column column) const {
  const auto index = static_cast<std::size_t>(column);
  return index < cells_.size() ? without_blanks_around(without_quotes(cells_[index])) : std::string_view{};
}

std::string TableRow::text(std::string_view key) const { return is_no_value(cell(key)) ? "" : printable(cell(key)); }

std::string TableRow::description(std::string_view key) const {
  const auto index = static_cast<std::size_t>(column(key));
  return index < cells_.size() ? printable(without_quotes(cells_[index])) : "";
}

std::optional<std::uint64_t> TableRow::number_at(Column column, std::uint64_t most) {
  if (column == Column::absent) return std::nullopt;
  const std::string_view text = cell_at(column);
  const auto number = parse_decimal_or_hex<std::uint64_t>(text);
  if (number >= UINT64_MAX - 1) return std::nullopt;
  if (number && *number <= most) return number;
  // A difference is negative where the counter was cleared.
  if (!is_no_value(text) && parse_number<std::int64_t>(text).value_or(0) >= 0) is_damaged_ = true;
  return std::nullopt;
}

std::optional<Guid> TableRow::guid_at(Column column) {
  const std::string_view text = cell_at(column);
  if (text.size() == 16 && parse_guid(text)) return parse_guid(text);
  const std::optional<std::uint64_t> number = number_at(column, UINT64_MAX);
  return number ? std::optional(Guid{*number}) : std::nullopt;
}

}  // namespace fabric_inspect::saved
