#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "diff/change.hpp"
#include "diff/plan/plan_entry.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::diff {

struct PlannedEnd {
  std::string name;
  std::optional<PortNumber> port;  // an adapter's may be left out
  std::string label{};             // in place of the number, until the fabric is known
};

struct PlannedRate {
  std::string text;  // as written
  double least_bytes_per_second = 0;
};

/// A cell of a column that is only echoed, such as a rack or a label.
struct PlanNote {
  std::size_t heading = 0;  // index among the plan's
  std::string text;
};

struct PlannedCable {
  std::array<PlannedEnd, 2> ends;
  std::optional<PlannedRate> rate;
  std::size_t line = 0;
  std::vector<PlanNote> notes;
};

/// What should be cabled to what, by name and port.
struct CablingPlan {
  std::string name;  // what messages call it
  std::vector<std::string> headings;
  std::vector<PlannedCable> cables;
  std::vector<std::size_t> skipped_lines;  // that have text, but not two ends

  PlanEntry entry(std::size_t row) const;
};

struct PlanCheck {
  std::vector<Change> work;             // that would make the fabric agree with the plan, in order
  std::size_t nameless_switches = 0;    // that were recognised by their cables, and go by their planned names
  std::map<PortKey, std::size_t> rows;  // the plan's cable for each port that it names
};

/// Where several nodes answer to a name, any of them will do. Throws InputError where the plan puts two cables in one
/// port.
PlanCheck check_plan(const CablingPlan& plan, Fabric fabric);

/// Gives the switches that have no name the plan's.
void name_switches(const CablingPlan& plan, Fabric& fabric);

/// For each change that is a missing cable of a node that was not found at all: that node's name, if it has several.
std::vector<std::string> absent_nodes_of(std::span<const Change> changes);

/// Switches that the plan cannot tell apart, so that a cable in the wrong one of them passes.
std::optional<std::string> describe_shared_switch_names(const CablingPlan& plan, const Fabric& fabric);

}  // namespace fabric_inspect::diff
