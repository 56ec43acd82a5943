// The views as plain tables.
#pragma once

#include <iosfwd>
#include <span>

#include "tui/views/views.hpp"

namespace fabric_inspect::tui {

/// The header, then each view in full.
void print_scene(std::ostream& out, const Scene& scene, std::span<const View> views, Unit unit);

/// The events view alone is a log: a line for each event as it comes, and nothing for a frame without one.
class EventLog {
 public:
  void print(std::ostream& out, const monitor::Frame& frame);

 private:
  monitor::Journal journal_;
};

}  // namespace fabric_inspect::tui
