#pragma once

#include <cstddef>
#include <string>

namespace fabric_inspect::diff {

/// What a plan's other columns tell a technician about a cable. Each is empty where the plan lacks it.
struct PlanEntry {
  std::string rack;
  std::string label;  // on the cable
  std::string text;   // "line 7: Rack A3, Label C-0017"
};

}  // namespace fabric_inspect::diff
