#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fabric_inspect {

/// Quoted where it must be, and with an apostrophe in front where a spreadsheet would take it for a formula.
std::string csv_cell(std::string_view text);

/// Takes that apostrophe off again.
std::string_view without_formula_guard(std::string_view cell);

inline constexpr std::size_t kMostCsvColumns = 1024;

/// Empty cells at the end are left out. A row past the limit has one cell more than the limit.
using CsvVisitor = std::function<void(std::vector<std::string>& cells, std::size_t line)>;

/// Visits each row, with the line on which it starts. Returns that of a row whose quote is never closed, else 0.
std::size_t for_each_csv_row(std::string_view text, char separator, const CsvVisitor& visit);

}  // namespace fabric_inspect
