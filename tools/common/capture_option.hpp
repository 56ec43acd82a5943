// --capture FILE. A process has one capture, however many times it opens the fabric.
#pragma once

#include "common/command_line.hpp"
#include "common/run.hpp"

namespace fabric_inspect::source {
struct SourceOptions;
}

namespace fabric_inspect::cli {

/// Returns --capture.
Option add_capture_options(Command& command, source::SourceOptions& into, const std::string& heading);

/// Says, once, that the capture has ended early. A tool that runs for long calls it as it goes.
void warn_if_capture_ended();

/// For run(): says what became of the capture. A clean run whose capture failed is a partial one.
Exit finish_capture(Exit exit);

}  // namespace fabric_inspect::cli
