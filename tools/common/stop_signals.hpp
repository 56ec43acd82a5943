// For the tools that run until they are told to stop.
#pragma once

#include <chrono>
#include <iosfwd>

namespace fabric_inspect::cli {

/// From now on SIGINT, SIGTERM, SIGQUIT and SIGHUP only ask to stop, unless they were ignored, as under nohup. A
/// program that is still there five seconds later, say on a pipe that nobody reads, dies of that signal. SIGPIPE is
/// ignored.
void catch_stop_signals(std::chrono::seconds grace = std::chrono::seconds(5));

bool is_stop_requested();

/// Flushes. False where the reader has gone, which is no error. Throws InputError for any other failure.
bool flush_to_reader(std::ostream& out);

}  // namespace fabric_inspect::cli
