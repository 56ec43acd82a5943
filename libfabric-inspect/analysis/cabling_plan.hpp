#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/change.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect {

struct PlannedEnd {
  std::string name;
  std::optional<PortNumber> port;  // an adapter's may be left out
};

struct PlannedRate {
  std::string text;  // as written
  double least_bytes_per_second = 0;
};

struct PlannedCable {
  std::array<PlannedEnd, 2> ends;
  std::optional<PlannedRate> rate;
  std::size_t line = 0;
  std::vector<std::string> notes;  // beside the plan's headings
};

/// What should be cabled to what, by name and port.
struct CablingPlan {
  std::string name;  // what messages call it
  std::vector<std::string> note_headings;
  std::vector<PlannedCable> cables;
  std::vector<std::size_t> skipped_lines;  // that have text, but not two ends
};

/// The work that would make the fabric agree with the plan, in order. Where several nodes answer to a name, any of them
/// will do. Throws InputError where the plan puts two cables in one port.
std::vector<Change> check_plan(const CablingPlan& plan, const Fabric& fabric);

}  // namespace fabric_inspect
