#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/fabric.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::topology {

/// Switches that a scheduler should see as one. It has hosts or children, never both.
struct HostTreeBranch {
  std::vector<NodeIndex> switches;    // the first gives it its name; none for a root that no switch stands for
  std::vector<std::string> hosts;     // without their domain, unless that tells two apart
  std::vector<std::size_t> children;  // earlier branches
};

struct HostTree {
  std::vector<HostTreeBranch> branches;  // the last reaches every host
  std::vector<NodeIndex> misnamed;       // adapters left out because their host's name is not a plain one
};

/// Each host is in one branch. Leaves that have mostly the same hosts, as rails do, are one, and a host belongs where
/// most of its adapters are. Above, a switch is one with any of its tier that reaches mostly the same
/// branches, or all of its own. A spine with hosts has a branch of its own for them.
HostTree build_host_tree(const Fabric& fabric, const Tiers& tiers);

}  // namespace fabric_inspect::topology
