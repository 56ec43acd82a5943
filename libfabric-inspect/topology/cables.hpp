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

/// The lesser of what the two ends report. A dump can hold one part without the other.
struct CableRate {
  std::optional<Width> width;
  std::optional<Speed> speed;
};
CableRate rate_of(const Fabric& fabric, Cable cable);

/// "4xHDR", "4x???" or "??HDR", as ibnetdiscover has it.
std::string to_string(CableRate rate);

/// Every node, by tier and then by name as people count.
std::vector<NodeIndex> display_order(const Fabric& fabric, const Tiers& tiers);

/// The cables in that order of their lower ends, whatever the GUIDs.
std::vector<Cable> cables_in_display_order(const Fabric& fabric, const Tiers& tiers);

}  // namespace fabric_inspect::topology
