#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace fabric_inspect {

using Duration = std::chrono::nanoseconds;
/// For intervals and deadlines: it never steps.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
/// For people: it can step.
using WallTime = std::chrono::time_point<std::chrono::system_clock, std::chrono::microseconds>;

constexpr double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
constexpr Duration from_seconds(double seconds) { return Duration(static_cast<Duration::rep>(seconds * 1e9)); }

/// In UTC, with as many decimals (0, 3 or 6) as the time needs: "2026-03-01T03:10:00.250Z".
std::string to_rfc3339(WallTime time);
/// From 1970 to 2199, so that a Duration holds the difference of any two.
bool is_possible_time(WallTime time);
/// Only a possible one.
std::optional<WallTime> parse_rfc3339(std::string_view text);

/// The two largest units: "12 ms", "3.5 s", "4m 10s", "3d 4h".
std::string describe_duration(Duration duration);

}  // namespace fabric_inspect
