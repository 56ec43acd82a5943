#include "formats/plan_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/csv.hpp"
#include "formats/plan_columns.hpp"
#include "formats/scanner.hpp"

namespace fabric_inspect {
namespace {

constexpr std::size_t kHeadingsWithinBytes = std::size_t{64} * 1024;
constexpr std::size_t kMostPlanColumns = 1024;

/// On one line, without outer blanks, and safe to show.
std::string tidy_cell(std::string cell) {
  for (std::size_t at = cell.find("\u00A0"); at != std::string::npos; at = cell.find("\u00A0", at)) {
    cell[at] = cell[at + 1] = ' ';
  }
  std::ranges::replace_if(
      cell, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  return printable(trim(without_formula_guard(trim(cell))));
}

bool is_placeholder(std::string_view cell) {
  return cell.empty() || cell == "-" || (cell.size() == 3 && lower_case(cell) == "n/a");
}

/// A spreadsheet may show a whole number as "7.0" or "7,00".
bool take_whole_number(Scanner& in, unsigned& number) {
  unsigned fraction = 0;
  return in.take_number(number) && (!(in.take(".") || in.take(",")) || (in.take_number(fraction) && fraction == 0));
}

/// "7", "07", "P7", "Port 7" or "#7".
std::optional<PortNumber> parse_planned_port(std::string_view text) {
  Scanner in(text);
  unsigned number = 0;
  if (!in.take("port")) in.take("p");
  in.take("#");
  if (!take_whole_number(in, number) || !in.rest().empty() || number < 1 || number > 255) return std::nullopt;
  return static_cast<PortNumber>(number);
}

/// What data sheets call a lane's gigabits a second.
constexpr std::array<double, kWords<Speed>.size()> kNominalGigabits{2.5, 5, 10, 10, 14, 25, 50, 100, 200};

/// The data rate of the link that is sold under that many gigabits a second. "40" is QDR before it is FDR10.
std::optional<double> rate_sold_as(unsigned gigabits, std::optional<Speed> only) {
  for (const Width width : {Width::x4, Width::x2, Width::x1}) {
    for (const Speed speed : values_of<Speed>()) {
      const double nominal = lanes(width) * kNominalGigabits[static_cast<std::size_t>(speed)];
      if (only.value_or(speed) == speed && nominal == gigabits) return data_bytes_per_second({width, speed});
    }
  }
  return std::nullopt;
}

/// "4xHDR", "4X HDR", "HDR", "HDR100", "200", "200G" or "200 Gb/s".
std::optional<double> parse_planned_rate(std::string_view text) {
  std::string compact = lower_case(text);
  std::erase_if(compact, [](char c) { return c == ' ' || c == '-'; });
  for (const std::string& spelt : {compact, "4x" + compact}) {
    if (const auto rate = parse_link_rate(spelt)) return data_bytes_per_second(*rate);
  }
  Scanner in(compact);
  std::optional<Speed> speed;
  for (const Speed each : values_of<Speed>()) {
    if (in.take(lower_case(word(each)))) speed = each;
  }
  unsigned gigabits = 0;
  if (!take_whole_number(in, gigabits)) return std::nullopt;
  constexpr auto units = words("", "g", "gb", "gb/s", "gb/sec", "gbps", "gbit", "gbit/s");
  return std::ranges::count(units, in.rest()) == 0 ? std::nullopt : rate_sold_as(gigabits, speed);
}

class PlanReader {
 public:
  explicit PlanReader(std::string_view name) { plan_.name = name; }

  void add(std::vector<std::string>& cells, std::size_t line) {
    line_ = line;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.size() > kMostPlanColumns)
      refuse(fmt::format("past the limit of {} columns", with_commas(kMostPlanColumns)));
    for (std::string& cell : cells) cell = tidy_cell(std::move(cell));
    if (columns_) return add_row(cells);
    columns_ = find_plan_columns(cells);
    if (!columns_) return;
    headings_ = cells;
    for (const std::size_t column : columns_->notes) {
      plan_.note_headings.push_back(cells[column].empty() ? fmt::format("column {}", column + 1) : cells[column]);
    }
  }

  CablingPlan take() { return std::move(plan_); }

 private:
  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy = {}) const {
    throw InputError(fmt::format("{}, line {}: {}", plan_.name, line_, problem), remedy);
  }

  void add_row(std::vector<std::string>& cells) {
    if (cells.empty() || cells == headings_) return;
    const bool is_comment = cells[0].starts_with("# ");
    cells.resize(std::max(cells.size(), headings_.size()));
    const auto is_blank = [&](std::size_t side) {
      return is_placeholder(cells[columns_->names[side]]) && is_placeholder(cells[columns_->ports[side]]);
    };
    if (is_comment || is_blank(0) || is_blank(1)) {
      if (!is_comment && !(is_blank(0) && is_blank(1))) plan_.skipped_lines.push_back(line_);
      return;
    }
    if (plan_.cables.size() == kMostPlannedCables)
      refuse(fmt::format("past the limit of {} cables", with_commas(kMostPlannedCables)));
    PlannedCable cable{.ends = {read_end(cells, 0), read_end(cells, 1)}, .line = line_};
    if (columns_->rate) cable.rate = read_rate(cells[*columns_->rate]);
    for (const std::size_t column : columns_->notes) cable.notes.push_back(std::move(cells[column]));
    plan_.cables.push_back(std::move(cable));
  }

  PlannedEnd read_end(const std::vector<std::string>& cells, std::size_t side) const {
    const std::string& name = cells[columns_->names[side]];
    const std::string& port = cells[columns_->ports[side]];
    if (name.empty()) {
      refuse(fmt::format("'{}' is empty", headings_[columns_->names[side]]),
             "name the device in every row, without merged cells");
    }
    if (is_placeholder(port)) return {name};
    if (const auto number = parse_planned_port(port)) return {name, number};
    const std::string device = lower_case(port);
    if (device.starts_with("mlx") || device.starts_with("hca-") || device.starts_with("ibp"))
      return {name + " " + port};
    refuse(fmt::format("'{}' under '{}' is not a port number", fit_width(port, 40), headings_[columns_->ports[side]]),
           "write the number from 1 to 255 that 'ibwalk links' shows");
  }

  std::optional<PlannedRate> read_rate(const std::string& text) const {
    if (is_placeholder(text)) return std::nullopt;
    if (const auto rate = parse_planned_rate(text)) return PlannedRate{text, *rate};
    refuse(fmt::format("'{}' is not a link rate", fit_width(text, 40)),
           "write such as 4xHDR, HDR, HDR100 or 200G, or leave it empty");
  }

  CablingPlan plan_;
  std::optional<PlanColumns> columns_;
  std::vector<std::string> headings_;
  std::size_t line_ = 0;
};

/// The one with which a row near the top reads as headings.
std::optional<char> find_plan_separator(std::string_view text) {
  for (const char separator : {',', ';', '\t'}) {
    bool found = false;
    for_each_csv_row(text.substr(0, kHeadingsWithinBytes), separator,
                     [&](std::vector<std::string>& cells, std::size_t) {
                       found = found || (cells.size() >= 4 && find_plan_columns(cells));
                     });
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

}  // namespace fabric_inspect
