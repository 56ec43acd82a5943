#include "common/moment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "common/command_line.hpp"

namespace fabric_inspect::cli {

namespace {

WallTime parse_absolute_time(const std::string& given, WallTime latest) {
  auto time = parse_rfc3339(given);
  if (!time) time = parse_local_time(given, latest);
  if (!time) throw InputError(fmt::format("'{}' is not a time such as 03:10, 2026-03-01 03:10 or -10m", given));
  return *time;
}

InputError outside_of(TimeSpan span) { return InputError("the frames run from " + describe_span(span)); }

}  // namespace

WallTime parse_moment(std::string_view text, TimeSpan span, WallTime here) {
  const std::string given(trim(text));
  if (given.starts_with('+') || given.starts_with('-')) {
    const double seconds = parse_seconds(given.substr(1), 0, 1e9) * (given[0] == '-' ? -1 : 1);
    return std::min(std::max(here + std::chrono::round<WallTime::duration>(from_seconds(seconds)), span.first),
                    span.last);
  }
  const WallTime time = parse_absolute_time(given, span.last);
  // "03:10" is meant to find a recording that starts at 03:10:20.
  if (time < std::chrono::floor<std::chrono::minutes>(span.first) || time > span.last) throw outside_of(span);
  return time;
}

WallTime parse_last_moment(std::string_view text, TimeSpan span, std::optional<WallTime> start) {
  const std::string given(trim(text));
  if (given.starts_with('+')) return parse_moment(given, {span.first, WallTime::max()}, start.value_or(span.first));
  if (given.starts_with('-')) return parse_moment(given, span, span.last);
  const WallTime a_day_on = start.value_or(span.first) + std::chrono::days(1) - std::chrono::seconds(1);
  const WallTime time = parse_absolute_time(given, start ? a_day_on : std::max(a_day_on, span.last));
  if (time < std::chrono::floor<std::chrono::seconds>(span.first)) throw outside_of(span);
  return time;
}

}  // namespace fabric_inspect::cli
