#pragma once

#include "model/fabric.hpp"

namespace fabric_inspect::survey {

/// Finishes a fabric in which each port of an adapter is still a node of its own. Those with one GUID become one
/// node, unless they have a port number in common or describe themselves differently: those are twins, and get
/// instance numbers that do not depend on which was met first.
void merge_hca_ports(Fabric& fabric);

/// An order of the nodes in which those that stay have the indexes that they will have then.
std::vector<NodeIndex> order_after_merging(const Fabric& fabric);

}  // namespace fabric_inspect::survey
