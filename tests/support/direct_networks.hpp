// Fabrics that are no fat tree.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "sim/builder.hpp"

namespace fabric_inspect::test {

/// Between switches, which are numbered from 0.
using SwitchCables = std::vector<std::pair<unsigned, unsigned>>;

/// With sides of 2 it is a hypercube.
SwitchCables torus(const std::vector<unsigned>& sides);

/// One group more than a group has switches. Each switch is cabled to all of its group, and to one other group.
SwitchCables dragonfly(unsigned group_size);

struct Makeup {
  sim::Product switches = sim::kQuantum;
  sim::Product adapters = sim::kConnectX6;
};

/// The switches "sw0" and on come first. Hosts are named for their places, and the first runs the subnet manager.
Fabric cluster_of(const SwitchCables& cables, const std::function<unsigned(unsigned)>& hosts_at,
                  const Makeup& makeup = {});

}  // namespace fabric_inspect::test
