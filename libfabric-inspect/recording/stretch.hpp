#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recording/replay.hpp"

namespace fabric_inspect::recording {

/// Some frames of a recording, in a row.
struct Stretch {
  std::size_t first = 0;
  std::size_t last = 0;
  /// A sentence for each part of the time asked for that the recording lacks.
  std::vector<std::string> gaps;
  topology::Selector selector;
  std::optional<jobs::Job> job;
};

/// The frames that hold any of the time between the two; an open end is the recording's. Throws InputError where there
/// is none, and calls the time `what`, if that is not empty.
Stretch find_stretch(const Replay& replay, std::optional<WallTime> from, std::optional<WallTime> to,
                     const std::string& what);

}  // namespace fabric_inspect::recording
