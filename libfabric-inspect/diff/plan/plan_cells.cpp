#include "diff/plan/plan_cells.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"
#include "model/link_rate.hpp"
#include "model/panel.hpp"

namespace fabric_inspect::diff {
namespace {

using std::string_view_literals::operator""sv;

void replace_all(std::string& text, std::string_view mark, std::string_view with) {
  if (text.find(mark) == std::string::npos) return;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    const bool is_mark = rest.starts_with(mark);
    plain += is_mark ? with : rest.substr(0, 1);
    rest.remove_prefix(is_mark ? mark.size() : 1);
  }
  text = std::move(plain);
}

/// A spreadsheet may show a whole number as "7.0" or "7,00".
bool take_whole_number(Scanner& in, unsigned& number) {
  unsigned fraction = 0;
  return in.take_number(number) && (!(in.take(".") || in.take(",")) || (in.take_number(fraction) && fraction == 0));
}

bool take_any(Scanner& in, const auto& literals) {
  return std::ranges::any_of(literals, [&](std::string_view literal) { return in.take(literal); });
}

/// Once only. The order of speeds has FDR10 before FDR.
template <Worded Choice>
bool take_choice(Scanner& in, std::optional<Choice>& into) {
  for (const Choice choice : values_of<Choice>()) {
    if (into || !in.take(lower_case(word(choice)))) continue;
    into = choice;
    return true;
  }
  return false;
}

/// What data sheets call a lane's gigabits a second.
constexpr std::array<double, kWords<Speed>.size()> kNominalGigabits{2.5, 5, 10, 10, 14, 25, 50, 100, 200};

/// What iblinkinfo prints: a lane's gigabits a second with its line code. FDR10 has no figure of its own there.
constexpr std::array<double, kWords<Speed>.size()> kSignalledGigabits{2.5,      5,      10,     10.3125, 14.0625,
                                                                      25.78125, 53.125, 106.25, 212.5};

std::optional<Speed> speed_of_lane(std::optional<Speed> its_speed, double gigabits) {
  for (const Speed speed : values_of<Speed>()) {
    const auto row = static_cast<std::size_t>(speed);
    const bool fits = gigabits == kNominalGigabits[row] || std::abs(gigabits - kSignalledGigabits[row]) < 0.01;
    if (fits && its_speed.value_or(speed) == speed) return speed;
  }
  return std::nullopt;
}

/// With a point or a comma.
std::optional<double> take_gigabits(Scanner& in) {
  std::string figure(in.rest().substr(0, in.rest().find_first_not_of("0123456789.,")));
  if (figure.empty() || !in.take(figure)) return std::nullopt;
  std::ranges::replace(figure, ',', '.');
  double gigabits = 0;
  const auto [end, error] = std::from_chars(figure.data(), figure.data() + figure.size(), gigabits);
  take_any(in, words("gbit/s", "gbit", "gb/sec", "gb/s", "gbps", "gb", "g"));
  return error == std::errc{} && *end == '\0' ? std::optional(gigabits) : std::nullopt;
}

/// The usual link that has all that is given: "40" is QDR before it is FDR10, and "HDR100" has two lanes.
std::optional<LinkRate> rate_sold_as(std::optional<Width> its_width, std::optional<Speed> its_speed,
                                     std::optional<double> gigabits) {
  if (!its_speed && !gigabits) return std::nullopt;
  for (const Width width : {its_width.value_or(Width::x4), Width::x2, Width::x1}) {
    for (const Speed speed : values_of<Speed>()) {
      const double nominal = lanes(width) * kNominalGigabits[static_cast<std::size_t>(speed)];
      const bool is_named = its_width.value_or(width) == width && its_speed.value_or(speed) == speed;
      if (is_named && (!gigabits || nominal == *gigabits)) return LinkRate{width, speed};
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_utf8(std::string_view cell) {
  return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(cell.data()), std::ssize(cell), nullptr, 0, {}) >=
         0;
}

std::string tidy_cell(std::string cell) {
  for (const std::string_view blank : {"\u00A0", "\n", "\t"}) replace_all(cell, blank, " ");
  // What copying from a page, joining two files or a fixed-width export leaves in a cell, unseen.
  for (const std::string_view unseen : {"\u200B"sv, "\u200E"sv, "\uFEFF"sv, "\0"sv}) replace_all(cell, unseen, "");
  return printable(trim(without_formula_guard(trim(cell))));
}

bool is_placeholder(std::string_view cell) {
  constexpr auto placeholders = words("\u2013", "\u2014", "n/a", "#n/a", "na", "none", "null", "tbd", "empty", "free",
                                      "spare", "unused", "reserved");
  return cell.find_first_not_of("-:?") == std::string_view::npos ||
         (cell.size() <= 8 && std::ranges::count(placeholders, lower_case(cell)) != 0);
}

std::optional<PortCell> parse_port_cell(std::string_view cell) {
  PortCell port;
  if (is_placeholder(cell)) return port;
  if (Scanner start(cell); take_any(start, words("mlx", "hca-", "ibp", "qib"))) {
    port.adapter = cell.substr(0, cell.find_first_of("/: "));
    if (port.adapter == cell) return port;
    cell.remove_prefix(port.adapter.size() + 1);
  }
  Scanner in(cell.ends_with(')') ? cell.substr(0, cell.rfind('(')) : cell);
  take_any(in, words("port", "p", "'"));
  in.take("#");
  if (auto label = parse_panel_label(in.rest()); label && port.adapter.empty())
    return PortCell{.label = std::move(*label)};
  unsigned number = 0;
  if (!take_whole_number(in, number) || !in.rest().empty() || number < 1 || number > 254) return std::nullopt;
  port.number = static_cast<PortNumber>(number);
  return port;
}

std::optional<LinkRate> parse_rate_cell(std::string_view cell) {
  if (const auto rate = parse_link_rate(cell)) return rate;
  std::string text(cell);
  replace_all(text, "\u00D7", "x");
  std::optional<Width> width;
  std::optional<Speed> speed;
  std::optional<double> gigabits;
  bool may_be_of_one_lane = false;
  for (Scanner in(text); !in.rest().empty();) {
    if (take_any(in, words("(", ")", "-", "/", "infiniband", "ib")) || take_choice(in, width) || take_choice(in, speed))
      continue;
    if (gigabits) return std::nullopt;
    gigabits = take_gigabits(in);
    if (!gigabits) return std::nullopt;
    may_be_of_one_lane = width.has_value();
  }
  const std::optional<LinkRate> in_all = rate_sold_as(width, speed, gigabits);
  const std::optional<Speed> lane = may_be_of_one_lane ? speed_of_lane(speed, *gigabits) : std::nullopt;
  if (!lane) return in_all;
  const LinkRate by_lane{*width, *lane};
  if (in_all.value_or(by_lane) == by_lane) return by_lane;
  throw InputError(fmt::format("'{}' can mean {} or {}: the figure may be the link's or one lane's",
                               fit_width(cell, 40), to_string(*in_all), to_string(by_lane)),
                   "write one of those");
}

}  // namespace fabric_inspect::diff
