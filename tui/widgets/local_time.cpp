#include "tui/widgets/local_time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <optional>

#include "base/text.hpp"
#include "common/command_line.hpp"

namespace fabric_inspect::tui {
namespace {

std::tm local_parts(WallTime time) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm parts{};
  ::localtime_r(&seconds, &parts);
  return parts;
}

WallTime from_local_parts(std::tm parts) {
  parts.tm_isdst = -1;
  return WallTime(std::chrono::seconds(std::mktime(&parts)));
}

std::string format_local(WallTime time, const char* format) {
  const std::tm parts = local_parts(time);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::optional<WallTime> parse_local(const std::string& text, TimeSpan span) {
  for (const char* format : {"%T", "%R", "%F %T", "%F %R", "%FT%T", "%FT%R"}) {
    std::tm parts = local_parts(span.last);
    parts.tm_sec = 0;
    const char* end = ::strptime(text.c_str(), format, &parts);
    if (end == nullptr || *end != '\0') continue;
    const bool has_date = format[1] == 'F';
    if (!has_date && from_local_parts(parts) > span.last) --parts.tm_mday;
    return from_local_parts(parts);
  }
  return std::nullopt;
}

}  // namespace

std::string time_of_day(WallTime time) { return format_local(time, "%T"); }
std::string date_and_time(WallTime time) { return format_local(time, "%F %T %Z"); }

WallTime parse_moment(std::string_view text, TimeSpan span, WallTime here) {
  const std::string given(trim(text));
  if (given.starts_with('+') || given.starts_with('-')) {
    const double seconds = cli::parse_seconds(given.substr(1), 0, 1e9) * (given[0] == '-' ? -1 : 1);
    return std::min(std::max(here + std::chrono::round<WallTime::duration>(from_seconds(seconds)), span.first),
                    span.last);
  }
  auto time = parse_rfc3339(given);
  if (!time) time = parse_local(given, span);
  if (!time) throw InputError(fmt::format("'{}' is not a time such as 03:10, 2026-03-01 03:10 or -10m", given));
  // "03:10" is meant to find a recording that starts at 03:10:20.
  if (*time < std::chrono::floor<std::chrono::minutes>(span.first) || *time > span.last) {
    throw InputError(
        fmt::format("the frames run from {} to {}", format_local(span.first, "%F %T"), date_and_time(span.last)));
  }
  return *time;
}

}  // namespace fabric_inspect::tui
