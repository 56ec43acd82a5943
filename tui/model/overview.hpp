// The whole fabric in a few numbers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tui/widgets/figures.hpp"

namespace fabric_inspect::tui {

struct Scene;

struct Overview {
  // Numbers of links.
  unsigned linked = 0, stale = 0, saturated = 0;
  /// What the hosts send, so that no byte counts once for each hop.
  std::optional<double> bytes_per_second;
  Series load_history;
  /// What could not be seen, and why. The gravest first.
  std::vector<std::string> notices;
};

Overview overview_of(const Scene& scene, Series earlier_loads);

}  // namespace fabric_inspect::tui
