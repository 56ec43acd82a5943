// A fabric's links as the person in the aisle sees them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/fabric.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::topology {

struct Cable {
  PortRef lower;  // at the adapter, or at the switch of the lower tier
  PortRef upper;
};

/// Every link but those inside a switch.
std::vector<Cable> cables_of(const Fabric& fabric, const Tiers& tiers);

/// Every node, by tier and then by name as people count.
std::vector<NodeIndex> display_order(const Fabric& fabric, const Tiers& tiers);

/// The cables in that order of their lower ends, whatever the GUIDs.
std::vector<Cable> cables_in_display_order(const Fabric& fabric, const Tiers& tiers);

}  // namespace fabric_inspect::topology
