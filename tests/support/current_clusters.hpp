// Small fabrics of today's hardware.
#pragma once

#include "model/fabric.hpp"

namespace fabric_inspect::sim {

/// Six XDR hosts, whose adapters have four planes of one lane, on one Quantum-3. Each plane has a chip of its own, and
/// no route leads from one plane to another. Inside the chassis, management links join the chips in a ring, and each
/// chip has a router.
Fabric planar_cluster();

/// A hundred NDR200 hosts on a leaf that is split into 128 ports, under a spine that is not. Each switch has one more
/// port, to its aggregation node.
Fabric split_cluster();

}  // namespace fabric_inspect::sim
