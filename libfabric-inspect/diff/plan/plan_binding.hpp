#pragma once

#include <cstddef>
#include <vector>

#include "diff/plan/cabling_plan.hpp"
#include "topology/cables.hpp"

namespace fabric_inspect::diff {

/// A plan's cables in a fabric's terms. A node that the fabric lacks has an index past the fabric's.
struct BoundPlan {
  struct Stranger {
    std::string name;
    std::size_t namesakes = 0;  // nodes of that name that were found, all of them elsewhere
  };

  std::vector<topology::Cable> cables;  // each once, though the plan may list it from both ends
  std::vector<std::size_t> rows;        // beside `cables`: its index in the plan
  std::vector<Stranger> strangers;
};

/// Throws InputError where the plan puts two cables in one port, or leaves out a switch's port.
BoundPlan bind_plan(const CablingPlan& plan, const Fabric& fabric, const topology::Tiers& tiers);

}  // namespace fabric_inspect::diff
