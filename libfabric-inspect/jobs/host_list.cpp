#include "jobs/host_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect::jobs {
namespace {

constexpr std::size_t kMostRangeDigits = 18;

struct NumberRange {
  std::uint64_t first;
  std::uint64_t last;
  std::size_t width;  // Slurm pads to the length of the first number
};

std::string padded(std::uint64_t number, std::size_t width) { return fmt::format("{:0{}}", number, width); }

InputError bad_host_pattern(std::string_view pattern, std::string_view problem) {
  return InputError(fmt::format("'{}' {}", fit_width(printable(pattern.substr(0, 400)), 80), problem),
                    "write a list such as node[01-16,20]");
}

NumberRange parse_number_range(std::string_view text, std::string_view pattern) {
  const std::size_t dash = text.find('-');
  const std::string_view from = trim(text.substr(0, dash));
  const std::string_view to = dash == std::string_view::npos ? from : trim(text.substr(dash + 1));
  const auto first = parse_number<std::uint64_t>(from);
  const auto last = parse_number<std::uint64_t>(to);
  if (!first || !last || std::max(from.size(), to.size()) > kMostRangeDigits) {
    throw bad_host_pattern(pattern, "has something other than numbers and ranges in brackets");
  }
  if (*first > *last) throw bad_host_pattern(pattern, "has a range that runs backwards");
  return {*first, *last, from.size()};
}

/// "rack[1-2]n[3,5]x" is three of these.
struct PatternPiece {
  std::string_view text;
  std::vector<NumberRange> ranges;  // none after the last text
};

std::vector<PatternPiece> parse_host_pattern(std::string_view pattern) {
  std::vector<PatternPiece> pieces;
  std::size_t longest = 0;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::size_t open = rest.find('[');
    const std::size_t close = rest.find(']');
    if (close < open || (open != close && close == std::string_view::npos)) {
      throw bad_host_pattern(pattern, "has a bracket without its partner");
    }
    PatternPiece& piece = pieces.emplace_back(PatternPiece{rest.substr(0, open)});
    std::size_t digits = 0;
    for (std::size_t at = open; at < close;) {
      const std::size_t end = rest.find_first_of(",]", at + 1);
      const NumberRange range = parse_number_range(rest.substr(at + 1, end - at - 1), pattern);
      piece.ranges.push_back(range);
      digits = std::max(digits, padded(range.last, range.width).size());
      at = end;
    }
    longest += piece.text.size() + digits;
    if (longest > kLongestHostName) throw bad_host_pattern(pattern, "is longer than a host name can be");
    rest = close == std::string_view::npos ? std::string_view{} : rest.substr(close + 1);
  }
  return pieces;
}

/// Stops counting just past the limit, so it cannot overflow.
std::uint64_t count_pattern_names(const std::vector<PatternPiece>& pieces) {
  constexpr std::uint64_t too_many = kMostHosts + 1;
  std::uint64_t count = 1;
  for (const PatternPiece& piece : pieces) {
    std::uint64_t choices = piece.ranges.empty() ? 1 : 0;
    for (const NumberRange& range : piece.ranges) choices = std::min(choices + range.last - range.first + 1, too_many);
    count = std::min(count * choices, too_many);
  }
  return count;
}

void expand_pieces(const std::vector<PatternPiece>& pieces, std::size_t next, std::string name,
                   std::vector<std::string>& names) {
  if (next < pieces.size()) name += pieces[next].text;
  if (next == pieces.size() || pieces[next].ranges.empty()) return names.push_back(std::move(name));
  for (const NumberRange& range : pieces[next].ranges) {
    for (std::uint64_t number = range.first; number <= range.last; ++number) {
      expand_pieces(pieces, next + 1, name + padded(number, range.width), names);
    }
  }
}

/// Up to the first comma or blank outside brackets.
std::string_view first_host_pattern(std::string_view list) {
  std::size_t size = 0;
  for (bool inside = false; size < list.size(); ++size) {
    const char c = list[size];
    if (c == '[' || c == ']') inside = c == '[';
    if (!inside && (c == ',' || c == ' ' || c == '\t' || c == '\r' || c == '\n')) break;
  }
  return list.substr(0, size);
}

struct NumberedName {
  std::string_view stem;
  std::string_view digits;  // may be empty
};

NumberedName split_trailing_number(std::string_view name) {
  std::size_t stem = name.find_last_not_of("0123456789") + 1;
  if (name.size() - stem > kMostRangeDigits) stem = name.size();
  return {name.substr(0, stem), name.substr(stem)};
}

bool numbered_name_less(const NumberedName& a, const NumberedName& b) {
  if (a.stem != b.stem) return natural_less(a.stem, b.stem);
  return std::tuple(a.digits.size(), a.digits) < std::tuple(b.digits.size(), b.digits);
}

/// "1-3,7", from names of one stem in order.
std::string ranges_of(auto first, auto end) {
  std::vector<std::string> ranges;
  while (first != end) {
    auto last = first;
    std::uint64_t number = *parse_number<std::uint64_t>(first->digits);
    while (last + 1 != end && (last + 1)->digits == padded(++number, first->digits.size())) ++last;
    ranges.push_back(last == first ? std::string(first->digits) : fmt::format("{}-{}", first->digits, last->digits));
    first = last + 1;
  }
  return join(ranges, ",");
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  std::vector<std::string> names;
  while (!list.empty()) {
    const std::string_view pattern = first_host_pattern(list);
    list.remove_prefix(std::min(pattern.size() + 1, list.size()));
    if (pattern.empty()) continue;
    const std::vector<PatternPiece> pieces = parse_host_pattern(pattern);
    if (names.size() + count_pattern_names(pieces) > kMostHosts) {
      throw bad_host_pattern(pattern,
                             fmt::format("takes the list past the limit of {} hosts", with_commas(kMostHosts)));
    }
    expand_pieces(pieces, 0, {}, names);
  }
  return names;
}

std::string compress_host_list(std::vector<std::string> hosts) {
  std::ranges::sort(hosts);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  std::vector<NumberedName> names(hosts.size());
  std::ranges::transform(hosts, names.begin(), split_trailing_number);
  std::ranges::sort(names, numbered_name_less);

  std::vector<std::string> patterns;
  for (auto first = names.begin(); first != names.end();) {
    const auto has_other_stem = [&](const NumberedName& name) { return name.stem != first->stem; };
    const auto end = first->digits.empty() ? first + 1 : std::find_if(first, names.end(), has_other_stem);
    patterns.push_back(end == first + 1 ? fmt::format("{}{}", first->stem, first->digits)
                                        : fmt::format("{}[{}]", first->stem, ranges_of(first, end)));
    first = end;
  }
  return join(patterns, ",");
}

}  // namespace fabric_inspect::jobs
