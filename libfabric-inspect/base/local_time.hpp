// Times as the person at the terminal reads and types them.
#pragma once

#include <optional>
#include <string>

#include "base/time.hpp"

namespace fabric_inspect {

/// "03:10:00".
std::string time_of_day(WallTime time);
/// "2026-03-01 03:10:00 CET".
std::string date_and_time(WallTime time);

struct TimeSpan {
  WallTime first;
  WallTime last;
};

/// "2026-03-01 03:10:00 to 03:20:00 CET", with the second date only where it differs.
std::string describe_span(TimeSpan span);

/// "2026-03-01 03:10", or "03:10" for the last such time up to `latest`. Both may have seconds.
std::optional<WallTime> parse_local_time(const std::string& text, WallTime latest);

}  // namespace fabric_inspect
