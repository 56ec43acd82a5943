#include "diff/plan/plan_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <span>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "diff/plan/plan_cells.hpp"
#include "diff/plan/plan_columns.hpp"

namespace fabric_inspect::diff {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t kHeadingsWithinBytes = std::size_t{64} * 1024;
constexpr std::array kPlanSeparators{',', ';', '\t', '|'};

const std::string& cell_at(const Cells& cells, std::optional<std::size_t> column) {
  static const std::string empty;
  return column && *column < cells.size() ? cells[*column] : empty;
}

class PlanReader {
 public:
  explicit PlanReader(std::string_view name) { plan_.name = name; }

  void add(Cells& cells, std::size_t line) {
    line_ = line;
    if (cells.size() > kMostCsvColumns)
      refuse(fmt::format("past the limit of {} columns", with_commas(kMostCsvColumns)));
    for (std::size_t column = 0; column < cells.size(); ++column) is_garbled_[column] = !is_utf8(cells[column]);
    for (std::string& cell : cells) cell = tidy_cell(std::move(cell));
    if (cells.empty() || cells == headings_) return;
    if (columns_ && has_port_numbers(cells)) return add_row(cells);
    // A sheet may have a table for the hosts and another for the uplinks, each with its own headings.
    if (auto columns = find_plan_columns(cells)) {
      columns_ = std::move(columns);
      headings_ = cells;
      heading_indices_.assign(kMostCsvColumns, std::nullopt);
    } else if (columns_) {
      add_row(cells);
    }
  }

  CablingPlan take() { return std::move(plan_); }

 private:
  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy = {}) const {
    throw InputError(fmt::format("{}, line {}: {}", plan_.name, line_, problem), remedy);
  }

  bool has_port_numbers(const Cells& cells) const {
    return std::ranges::any_of(columns_->ends, [&](const PlanColumns::End& end) {
      const auto port = parse_port_cell(cell_at(cells, end.port));
      return port && (port->number || !port->label.empty());
    });
  }

  bool is_note(std::size_t column) const { return std::ranges::count(columns_->known, column) == 0; }

  /// A first column of labels may hold "#12".
  bool is_comment(const Cells& cells) const {
    const std::size_t text = cells[0].find_first_not_of("# ");
    return cells[0].starts_with('#') && !is_placeholder(cells[0]) &&
           (!is_note(0) || (cells[0].starts_with("# ") && cells[0].find_first_of("0123456789") != text));
  }

  void add_row(Cells& cells) {
    if (is_comment(cells)) return;
    const auto blank_ends = std::ranges::count_if(columns_->ends, [&](const PlanColumns::End& end) {
      return is_placeholder(cell_at(cells, end.name)) && is_placeholder(cell_at(cells, end.port)) &&
             is_placeholder(cell_at(cells, end.adapter));
    });
    if (blank_ends == 1) plan_.skipped_lines.push_back(line_);
    if (blank_ends > 0) return;
    if (plan_.cables.size() == kMostPlannedCables) {
      refuse(fmt::format("past the limit of {} cables", with_commas(kMostPlannedCables)));
    }
    PlannedCable& cable = plan_.cables.emplace_back(
        PlannedCable{.ends = {read_end(cells, columns_->ends[0]), read_end(cells, columns_->ends[1])},
                     .rate = read_rate(cell_at(cells, columns_->rate)),
                     .line = line_});
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (cells[column].empty() || !is_note(column)) continue;
      cable.notes.push_back({heading_index(column), std::move(cells[column])});
    }
  }

  std::size_t heading_index(std::size_t column) {
    if (!heading_indices_[column]) {
      heading_indices_[column] = plan_.headings.size();
      const std::string& heading = cell_at(headings_, column);
      plan_.headings.push_back(heading.empty() ? fmt::format("column {}", column + 1) : heading);
    }
    return *heading_indices_[column];
  }

  PlannedEnd read_end(const Cells& cells, const PlanColumns::End& columns) const {
    std::string name = cell_at(cells, columns.name);
    if (name.empty()) {
      refuse(fmt::format("'{}' is empty", headings_[columns.name]),
             "name the device in every row, without merged cells");
    }
    if (is_garbled_[columns.name]) {
      refuse(fmt::format("'{}' is not text in UTF-8", fit_width(name, 40)), "save the sheet as CSV in UTF-8");
    }
    const std::optional<PortCell> port = parse_port_cell(cell_at(cells, columns.port));
    if (!port) {
      refuse(fmt::format("'{}' under '{}' is not a port number", fit_width(cell_at(cells, columns.port), 40),
                         headings_[*columns.port]),
             "write the number from 1 to 254 that 'ibwalk links' shows, or the label, in a column of text");
    }
    const std::string_view adapter = port->adapter.empty() ? cell_at(cells, columns.adapter) : port->adapter;
    if (!is_placeholder(adapter) && !name.ends_with(adapter)) name.append(" ").append(adapter);
    return {std::move(name), port->number, port->label};
  }

  std::optional<PlannedRate> read_rate(const std::string& text) const {
    if (is_placeholder(text)) return std::nullopt;
    try {
      if (const auto rate = parse_rate_cell(text)) return PlannedRate{text, data_bytes_per_second(*rate)};
    } catch (const InputError& ambiguous) {
      refuse(ambiguous.what());
    }
    refuse(fmt::format("'{}' is not a link rate", fit_width(text, 40)),
           "write such as 4xHDR, HDR, HDR100 or 200G, or leave it empty");
  }

  CablingPlan plan_;
  std::optional<PlanColumns> columns_;
  Cells headings_;
  std::vector<std::optional<std::size_t>> heading_indices_;  // by column, into the plan's headings
  std::bitset<kMostCsvColumns> is_garbled_;                  // by column, in this row
  std::size_t line_ = 0;
};

/// A small number alone is more likely a length or a rack.
bool may_be_rate(const std::string& cell) try {
  return parse_number<unsigned>(cell).value_or(100) >= 100 &&
         (from_word<Width>(lower_case(cell)) || parse_rate_cell(cell));
} catch (const InputError&) {
  return true;  // an ambiguous one
}

void for_each_top_row(std::string_view text, char separator, const CsvVisitor& visit) {
  for_each_csv_row(text.substr(0, kHeadingsWithinBytes), separator, [&](Cells& cells, std::size_t line) {
    if (cells.size() >= 3) visit(cells, line);
  });
}

/// The one with which a row near the top reads as headings.
std::optional<char> find_plan_separator(std::string_view text) {
  for (const char separator : kPlanSeparators) {
    bool found = false;
    for_each_top_row(text, separator, [&](Cells& cells, std::size_t) { found = found || find_plan_columns(cells); });
    if (found) return separator;
  }
  return std::nullopt;
}

}  // namespace

std::optional<CablingPlan> read_cabling_plan(std::string_view text, std::string_view name) {
  const std::optional<char> separator = find_plan_separator(text);
  if (!separator) return std::nullopt;
  PlanReader reader(name);
  const std::size_t unclosed =
      for_each_csv_row(text, *separator, [&](auto& cells, std::size_t line) { reader.add(cells, line); });
  if (unclosed != 0) throw InputError(fmt::format("{}, line {}: a quote is never closed", name, unclosed));
  CablingPlan plan = reader.take();
  if (plan.cables.empty()) throw InputError(fmt::format("{} has the headings of a cabling plan, but no cable", name));
  return plan;
}

void refuse_near_plan(std::string_view text, std::string_view name) {
  for (const char separator : kPlanSeparators) {
    for_each_top_row(text, separator, [&](Cells& cells, std::size_t line) {
      const std::optional<std::string> found = describe_near_headings(cells);
      if (!found) return;
      throw InputError(
          fmt::format("{}, line {}: a cabling plan needs the headings of 2 names and 2 ports, and these are {}", name,
                      line, *found),
          "call them from_name, from_port, to_name and to_port");
    });
  }
}

std::vector<std::string> describe_passed_over(const CablingPlan& plan) {
  constexpr std::size_t most_lines = 10, sampled_rows = 100;
  std::vector<std::string> sentences, lines;
  for (const std::size_t line : std::span(plan.skipped_lines).first(std::min(plan.skipped_lines.size(), most_lines)))
    lines.push_back(std::to_string(line));
  if (plan.skipped_lines.size() > most_lines) lines.emplace_back("...");
  if (!lines.empty())
    sentences.push_back(fmt::format("{}: passed over {} with only one end (line {})", plan.name,
                                    counted(plan.skipped_lines.size(), "row"), join(lines)));

  std::map<std::size_t, bool> holds_rates;
  for (const PlannedCable& cable : std::span(plan.cables).first(std::min(plan.cables.size(), sampled_rows))) {
    for (const PlanNote& note : cable.notes)
      holds_rates.try_emplace(note.heading, true).first->second &= may_be_rate(note.text);
  }
  for (const auto& [heading, is_so] : holds_rates) {
    if (!is_so) continue;
    sentences.push_back(
        fmt::format("{}: the column '{}' seems to hold rates, and is only echoed; one column headed Rate, with such as "
                    "2xHDR, is checked",
                    plan.name, fit_width(plan.headings[heading], 40)));
  }
  return sentences;
}

}  // namespace fabric_inspect::diff
