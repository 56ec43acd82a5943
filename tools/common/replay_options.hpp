// --replay, and the stretch of the recording that --at, --until and --job choose.
#pragma once

#include <optional>
#include <string>

#include "common/command_line.hpp"
#include "common/job_option.hpp"
#include "recording/stretch.hpp"

namespace fabric_inspect::cli {

struct ReplayOptions {
  std::optional<std::string> replay;
  std::optional<std::string> at;
  std::optional<std::string> until;
};

/// Gives --replay.
Option add_replay_options(Command& command, ReplayOptions& into);

/// Throws InputError for the options that choose a live fabric.
void refuse_beside_replay(const ReplayOptions& options, const JobOptions& job, const source::SourceOptions& source);

/// Also narrows the replay to the chosen hosts. Throws InputError.
recording::Stretch choose_stretch(recording::Replay& replay, const ReplayOptions& options, const JobOptions& job,
                                  const source::SourceOptions& source);

}  // namespace fabric_inspect::cli
