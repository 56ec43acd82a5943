// ibdiagnet's tables, read by the names of their columns, which differ in order and spelling from version to version.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/ids.hpp"

namespace fabric_inspect::saved {

/// In lower case, without blanks and underscores: the form in which columns are asked for.
std::string column_key(std::string_view name);

/// Whether it is one of ibdiagnet's words for "no value".
bool is_no_value(std::string_view text);

/// The number that starts a text such as "42C" or "1.585 mW". Nothing for "inf".
std::optional<double> leading_number(std::string_view text);

/// A heading, and the row that was last split under it. It is no CSV: quotes within a text are not escaped.
class TableRow {
 public:
  enum class Column : std::size_t { absent = SIZE_MAX };

  TableRow() = default;
  /// `free_text` is the column that may hold anything, separators and quotes too.
  TableRow(std::string_view heading, char separator, std::string_view free_text = {});

  /// The cells point into the line. False where their number does not fit the heading, so that none can be trusted.
  bool split(std::string_view line, bool may_stop_early = false);

  bool stops_early() const { return cells_.size() < width_; }

  Column column(std::string_view key) const;
  Column column(Column known) const { return known; }
  bool has(std::string_view key) const { return column(key) != Column::absent; }

  /// Without its quotes and the blanks around them. Empty for a column that is absent.
  std::string_view cell(auto name) const { return cell_at(column(name)); }
  /// The same made printable, and empty where it is no value.
  std::string text(std::string_view key) const;
  /// A node's description, in which blanks and "N/A" are text like any other.
  std::string description(std::string_view key) const;

  /// Decimal or hexadecimal. Nothing for "no value" and for an absent column; and for damage, which is remembered.
  template <std::unsigned_integral Number>
  std::optional<Number> number(auto name) {
    const std::optional<std::uint64_t> value = number_at(column(name), std::numeric_limits<Number>::max());
    return value ? std::optional(static_cast<Number>(*value)) : std::nullopt;
  }
  std::optional<Guid> guid(auto name) { return guid_at(column(name)); }

  /// Whether a cell that was asked for made no sense.
  bool is_damaged() const { return is_damaged_; }
  void mark_damaged() { is_damaged_ = true; }

 private:
  void split_cells(std::string_view line);
  std::string_view cell_at(Column column) const;
  std::optional<std::uint64_t> number_at(Column column, std::uint64_t most);
  std::optional<Guid> guid_at(Column column);

  char separator_ = ',';
  std::map<std::string, Column, std::less<>> columns_;
  std::size_t width_ = 0;
  Column free_text_ = Column::absent;
  std::vector<std::string_view> cells_;  // as they stand, with quotes and blanks
  bool is_damaged_ = false;
};

}  // namespace fabric_inspect::saved
