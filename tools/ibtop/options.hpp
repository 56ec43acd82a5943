#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/check_options.hpp"
#include "common/job_option.hpp"
#include "common/replay_options.hpp"
#include "recording/sweep_encoder.hpp"
#include "source/source.hpp"
#include "tui/views/views.hpp"

namespace fabric_inspect::cli {

struct TopOptions : JobOptions, ReplayOptions {
  enum class Output : std::uint8_t { screen, tables, json, none };

  source::SourceOptions source;
  CheckOptions checks;
  std::optional<std::string> sysfs;  // for this host's adapters, in place of the fabric

  Duration interval = std::chrono::seconds(1);
  std::size_t most_frames = SIZE_MAX;
  std::optional<std::string> record;
  recording::Retention keep;

  Output output = Output::screen;
  std::vector<tui::View> views;  // at least one
  tui::Unit unit = tui::Unit::bits;
};

/// Nothing where the user wanted only help.
std::optional<TopOptions> parse_top_options(int argc, char** argv);

}  // namespace fabric_inspect::cli
