// Apart from command_line.cpp, which is not optimised: the linker would give its copy of std::from_chars to every
// reader of files.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "common/command_line.hpp"

namespace fabric_inspect::cli {

std::uint64_t parse_whole_number(const std::string& given, std::uint64_t least, std::uint64_t most) {
  const auto number = parse_decimal_or_hex<std::uint64_t>(given);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", given, least, most));
  }
  return *number;
}

double parse_seconds(const std::string& given, double least, double most) {
  constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}}};
  double number = 0;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), number);
  const auto* unit = std::ranges::find(units, lower_case(trim(end)), [](const auto& each) { return each.first; });
  if (error != std::errc{} || unit == units.end()) {
    throw InputError(fmt::format("'{}' is not a time", given), "write seconds, or such as 0.5, 90s, 10m, 12h or 7d");
  }
  const double seconds = number * unit->second;
  if (seconds >= least && seconds <= most) return seconds;
  throw InputError(fmt::format("'{}' is not between {} and {} seconds", given, least, most));
}

Parser file_size(std::optional<std::uint64_t>& into) {
  return [&into](const std::string& given) {
    const std::string text = lower_case(trim(given));
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto count = parse_number<std::uint32_t>(std::string_view(text).substr(0, digits));
    const std::string_view unit = trim(std::string_view(text).substr(digits));
    const std::size_t power = unit.empty() ? std::string_view::npos : std::string_view("mg").find(unit[0]);
    if (!(count > 0U) || power == std::string_view::npos ||
        (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
      throw InputError("'" + given + "' is not a size such as 500M or 2G", "give a whole number of M or G");
    }
    into = std::uint64_t{*count} << (20 + 10 * power);
  };
}

}  // namespace fabric_inspect::cli
