// The trees that the multicast tables form.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::routing {

/// For each multicast LID, the switches that have an entry for it, in order.
std::map<Lid, std::vector<NodeIndex>> multicast_groups(const Fabric& fabric);

/// Where a node sends a group's packets, but for the port that they came in by.
std::span<const PortNumber> multicast_ports(const Node& node, Lid group);

/// The far end of a port's link, if that is on a switch and the link carries data.
std::optional<PortRef> next_switch(const Fabric& fabric, PortRef exit);

struct BrokenTree {
  enum class Flaw : bool { cycle, split };

  Lid group;
  Flaw flaw;
  PortRef at;                    // a port on the cycle; or port 0 of a switch that is apart
  std::vector<PortRef> members;  // those that are apart from the largest part; of a cycle, all
};

/// A group that leads to a switch whose table is unknown is not called split.
std::vector<BrokenTree> find_broken_trees(const Fabric& fabric);

}  // namespace fabric_inspect::routing
