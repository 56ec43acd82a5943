// A node without a name is told by where it is cabled.
#pragma once

#include <string>
#include <vector>

#include "model/fabric.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::topology {

/// Adapters whose names tell no host, in order.
std::vector<NodeIndex> unnamed_adapters(const Fabric& fabric);

/// "0x0002c90300001000 at leaf01 port 3".
std::string describe_place(const Fabric& fabric, NodeIndex adapter);

/// "the leaf of gpu[01-20]", "a spine above leaf[1-8]".
std::string describe_switch_place(const Fabric& fabric, const Tiers& tiers, NodeIndex index);

/// "2 adapters name no host: GUID at leaf01 port 3, GUID at leaf01 port 4", with at most `most` of them spelt out.
std::string describe_unnamed(const Fabric& fabric, const std::vector<NodeIndex>& adapters, std::size_t most = 3);

}  // namespace fabric_inspect::topology
