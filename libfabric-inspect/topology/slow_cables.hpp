#pragma once

#include <optional>
#include <vector>

#include "topology/cables.hpp"

namespace fabric_inspect::topology {

/// Beside `cables`: for one that is slow, the rate to expect of it. That is the best that both its ends have enabled.
/// A dump does not say, so there it is the rate of most cables between the same models in the same tiers.
std::vector<std::optional<LinkRate>> find_slow_cables(const Fabric& fabric, const Tiers& tiers,
                                                      const std::vector<Cable>& cables);

}  // namespace fabric_inspect::topology
