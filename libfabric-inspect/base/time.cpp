#include "base/time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "base/text.hpp"

namespace fabric_inspect {

std::string to_rfc3339(WallTime time) {
  using namespace std::chrono;
  const auto midnight = floor<days>(time);
  const year_month_day date(midnight);
  const hh_mm_ss clock(time - midnight);
  const auto micros = clock.subseconds().count();
  std::string decimals;
  if (micros != 0) decimals = micros % 1000 == 0 ? fmt::format(".{:03}", micros / 1000) : fmt::format(".{:06}", micros);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     decimals);
}

bool is_possible_time(WallTime time) {
  return time >= WallTime{} && time < std::chrono::sys_days(std::chrono::year{2200} / 1 / 1);
}

std::optional<WallTime> parse_rfc3339(std::string_view text) {
  const std::string terminated(text);
  std::tm fields{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (rest == nullptr) return std::nullopt;

  std::string decimals;
  if (*rest == '.') {
    for (++rest; *rest >= '0' && *rest <= '9'; ++rest) decimals += *rest;
  }
  decimals.resize(6, '0');

  std::tm zone{};
  rest = strptime(rest, "%z", &zone);
  if (rest != terminated.c_str() + terminated.size()) return std::nullopt;
  const WallTime time = WallTime(std::chrono::seconds(timegm(&fields) - zone.tm_gmtoff)) +
                        std::chrono::microseconds(*parse_number<int>(decimals));
  return is_possible_time(time) ? std::optional(time) : std::nullopt;
}

std::string describe_duration(Duration duration) {
  const double seconds = to_seconds(duration);
  const auto whole = static_cast<long long>(seconds);
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1e3);
  if (seconds < 9.95) return fmt::format("{:.2g} s", seconds);
  if (whole < 60) return fmt::format("{:.0f} s", seconds);
  if (whole < 3600) return fmt::format("{}m {}s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{}h {}m", whole / 3600, whole / 60 % 60);
  return fmt::format("{}d {}h", whole / 86400, whole / 3600 % 24);
}

}  // namespace fabric_inspect
