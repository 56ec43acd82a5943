#pragma once

#include <vector>

#include "diff/change.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::diff {

struct DiffOptions {
  bool lids = false;
};

/// What a person did between two looks at a fabric, in order. A fact that one side lacks is no change, and what lies
/// behind a gap in one side is `not_seen`. Aggregation nodes are part of their switch.
std::vector<Change> diff_fabrics(const Fabric& before, const Fabric& after, DiffOptions options = {});

}  // namespace fabric_inspect::diff
