// The options that every fabric tool shares.
#pragma once

#include "common/command_line.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

/// A monitor has no use for --from.
enum class SavedFabrics : bool { refused, accepted };

void add_source_options(Command& command, SourceOptions& into, SavedFabrics saved = SavedFabrics::accepted);

}  // namespace fabric_inspect::cli
