#include "rtt/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect::rtt {
namespace {

constexpr std::size_t kMostSizes = 256;

/// "1,000" and "65,536", but not "64,128".
bool looks_like_one_number(std::string_view text) {
  std::string digits(trim(text));
  if (std::erase(digits, ',') == 0) return false;
  const auto number = parse_number<std::uint64_t>(digits);
  const bool has_leading_zero = text.find(",0") != std::string_view::npos;
  return has_leading_zero || (number && std::has_single_bit(*number) && with_commas(*number) == trim(text));
}

}  // namespace

std::uint32_t parse_size(std::string_view text) {
  const std::string lower = lower_case(trim(text));
  const std::size_t digits = std::min(lower.find_first_not_of("0123456789"), lower.size());
  const auto number = parse_number<std::uint32_t>(std::string_view(lower).substr(0, digits));
  const std::string_view unit = trim(std::string_view(lower).substr(digits));
  constexpr std::array<std::array<std::string_view, 3>, 4> units{
      {{"", "b", "bytes"}, {"k", "kb", "kib"}, {"m", "mb", "mib"}, {"g", "gb", "gib"}}};
  for (std::size_t power = 0; number && power < units.size(); ++power) {
    const std::uint64_t bytes = std::uint64_t{*number} << (10 * power);
    if (std::ranges::count(units[power], unit) > 0 && bytes >= 1 && bytes <= kLargestSize) {
      return static_cast<std::uint32_t>(bytes);
    }
  }
  throw InputError(fmt::format("'{}' is not a size from 1 byte to 1G", text), "write such as 64, 4K or 1M");
}

std::vector<std::uint32_t> parse_sizes(std::string_view text) {
  if (lower_case(trim(text)) == "all") text = "2-8M";
  if (looks_like_one_number(text)) {
    throw InputError(fmt::format("'{}' is ambiguous", text), "commas stand between sizes, not inside them");
  }
  std::set<std::uint32_t> sizes;
  for (const std::string_view piece : split(text, ",")) {
    const std::size_t dash = piece.find_first_of("-:");
    const std::uint32_t first = parse_size(piece.substr(0, dash));
    const std::uint32_t last = dash == std::string_view::npos ? first : parse_size(piece.substr(dash + 1));
    if (last < first) throw InputError(fmt::format("the range '{}' runs backwards", piece));
    for (std::uint32_t size = first; size < last; size *= 2) sizes.insert(size);
    sizes.insert(last);
    if (sizes.size() > kMostSizes) throw InputError(fmt::format("there are more than {} sizes", kMostSizes));
  }
  if (sizes.empty()) throw InputError("no size is given", "write such as 64, 4K or 8-1M");
  return {sizes.begin(), sizes.end()};
}

}  // namespace fabric_inspect::rtt
