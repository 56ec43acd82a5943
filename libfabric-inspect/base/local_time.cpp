#include "base/local_time.hpp"

#include <array>
#include <ctime>

namespace fabric_inspect {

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

}  // namespace

std::string time_of_day(WallTime time) { return format_local(time, "%T"); }
std::string date_and_time(WallTime time) { return format_local(time, "%F %T %Z"); }

std::string describe_span(TimeSpan span) {
  const bool is_one_day = format_local(span.first, "%F") == format_local(span.last, "%F");
  return format_local(span.first, "%F %T to ") + format_local(span.last, is_one_day ? "%T %Z" : "%F %T %Z");
}

std::optional<WallTime> parse_local_time(const std::string& text, WallTime latest) {
  for (const char* format : {"%T", "%R", "%F %T", "%F %R", "%FT%T", "%FT%R"}) {
    std::tm parts = local_parts(latest);
    parts.tm_sec = 0;
    const char* end = ::strptime(text.c_str(), format, &parts);
    if (end == nullptr || *end != '\0') continue;
    const bool has_date = format[1] == 'F';
    if (!has_date && from_local_parts(parts) > latest) --parts.tm_mday;
    return from_local_parts(parts);
  }
  return std::nullopt;
}

}  // namespace fabric_inspect
