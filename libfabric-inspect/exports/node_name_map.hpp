#pragma once

#include <iosfwd>

#include "model/fabric.hpp"
#include "saved/name_map.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::exports {

/// A map for --node-name-map and infiniband-diags, in which every switch has a name that no other has. A name that
/// exists stays, and so do those that a map gave to other nodes, and those of `known` whose nodes are not there now.
void write_node_name_map(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                         const saved::NameMap& known);

}  // namespace fabric_inspect::exports
