#include "base/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <new>

#include "base/lines.hpp"
#include "base/text.hpp"

namespace fabric_inspect {
namespace {

bool starts_as_formula(std::string_view text) { return trim(text).find_first_of("=+-@") == 0; }

struct CsvRow {
  std::vector<std::string> cells;
  std::size_t count = 0;  // with the empty ones at the end
  bool is_whole = false;

  void add(std::string_view cell) {
    ++count;
    if (cell.empty()) return;
    cells.resize(std::min(count, kMostCsvColumns + 1));
    cells.back() = cell;
  }
};

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string cell = (starts_as_formula(text) ? "'" : "") + std::string(text);
  // Many countries' spreadsheets split at semicolons.
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

std::string_view without_formula_guard(std::string_view cell) {
  return cell.starts_with('\'') && starts_as_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

std::size_t for_each_csv_row(std::string_view text, char separator, const CsvVisitor& visit) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser, [](unsigned char c) { return static_cast<int>(c == ' '); });
  csv_set_blk_size(&parser, 1 << 16);

  const auto on_cell = [](void* data, std::size_t size, void* row) {
    static_cast<CsvRow*>(row)->add({static_cast<const char*>(data), size});
  };
  const auto on_row = [](int, void* row) { static_cast<CsvRow*>(row)->is_whole = true; };
  CsvRow row;
  std::size_t first_line = 0;
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    if (first_line == 0) first_line = number;
    for (const std::string_view piece : {line, std::string_view("\n")}) {
      if (csv_parse(&parser, piece.data(), piece.size(), on_cell, on_row, &row) != piece.size()) throw std::bad_alloc();
    }
    if (!row.is_whole) return;
    visit(row.cells, first_line);
    row.cells.clear();
    row.count = 0;
    row.is_whole = false;
    first_line = 0;
  });
  return first_line;
}

}  // namespace fabric_inspect
