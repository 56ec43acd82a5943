// Hosts that stand in for one another, such as a pair of storage servers.
#pragma once

#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::firmware {

struct KeptHost {
  std::string name;
  std::vector<NodeIndex> adapters;
};

/// No wave may drain two of them.
using KeepUpGroup = std::vector<KeptHost>;

/// The hosts go by names or addresses, as for --hosts. Throws InputError unless they are at least two and all on the
/// fabric: one that is missing may be down, and its partner is then the last.
KeepUpGroup find_keep_up_group(const Fabric& fabric, const std::vector<std::string>& hosts);

}  // namespace fabric_inspect::firmware
