// A time within a recording, as the user types it.
#pragma once

#include <optional>
#include <string_view>

#include "base/local_time.hpp"

namespace fabric_inspect::cli {

/// "03:10" or "03:10:30", the latest such time in the span; "2026-03-01 03:10"; RFC 3339; or "-10m" and "+90s", from
/// `here`. Throws InputError, also for a time outside the span.
WallTime parse_moment(std::string_view text, TimeSpan span, WallTime here);

/// The same for the end of a stretch, which may lie after the span. "+10m" counts from `start`, "-10m" from the span's
/// end, and "03:20" is the first such time after a `start` that is given.
WallTime parse_last_moment(std::string_view text, TimeSpan span, std::optional<WallTime> start);

}  // namespace fabric_inspect::cli
