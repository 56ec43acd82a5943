// The devices that a user names on a command line.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::topology {

struct Targets {
  std::vector<NodeIndex> nodes;      // in order, each once
  std::vector<std::string> missing;  // members of a host list that are not on the fabric
  std::vector<std::string> warnings;
};

/// Each target is what look_up() takes, a host list, or a device name of the vendor's tools, such as
/// "SW_MT51000_0x2c903008049a0_lid-0x000C". Throws InputError for a target that matches nothing at all.
Targets find_targets(const Fabric& fabric, std::span<const std::string> targets);

}  // namespace fabric_inspect::topology
