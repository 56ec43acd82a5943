// Which run of ibdiagnet a file is of. A run replaces only the files that it writes, so a folder can mix runs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace fabric_inspect::saved {

struct RunHeader {
  bool is_of_ibdiagnet = false;
  std::optional<WallTime> time;  // when the run began; old versions do not say
  std::string arguments;
};

/// From the comments at the start of a file.
RunHeader read_run_header(std::string_view head);

/// "2025-01-31 12:00:00 UTC +0000".
std::optional<WallTime> parse_run_time(std::string_view text);

bool is_same_run(WallTime a, WallTime b);

/// "of another run, at 2026-02-04T16:40:11Z, 15d 16h earlier".
std::string describe_other_run(std::optional<WallTime> time, std::optional<WallTime> own);

/// What follows an option such as "--pm_pause_time", after a blank or "=". Nothing where it was not given.
std::optional<std::string_view> option_of_run(const RunHeader& run, std::string_view option);

}  // namespace fabric_inspect::saved
