// Times as the person at the terminal reads and types them.
#pragma once

#include <string>
#include <string_view>

#include "base/time.hpp"

namespace fabric_inspect::tui {

/// "03:10:00".
std::string time_of_day(WallTime time);
/// "2026-03-01 03:10:00 CET".
std::string date_and_time(WallTime time);

struct TimeSpan {
  WallTime first;
  WallTime last;
};

/// "03:10" or "03:10:30", the latest such time in the span; "2026-03-01 03:10"; RFC 3339; or "-10m" and "+90s", from
/// `here`. Throws InputError, also for a time outside the span.
WallTime parse_moment(std::string_view text, TimeSpan span, WallTime here);

}  // namespace fabric_inspect::tui
