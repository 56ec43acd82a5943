// Hosts, as their adapters' names show them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::checks {

/// One of a host's links to a switch.
struct Rail {
  PortRef adapter;
  PortRef leaf;
};

struct RailedHost {
  std::string name;
  std::map<std::string, Rail> rails;  // by the adapter's name within the host: "mlx5_0", "mlx4_0 port 2"

  std::vector<std::string> rail_names() const;
  std::set<NodeIndex> leaves() const;
};

struct HostMap {
  explicit HostMap(const Fabric& fabric);

  std::vector<RailedHost> hosts;
  std::map<NodeIndex, std::set<std::size_t>> on_leaf;

  /// The other hosts that share at least so many leaves with one.
  std::vector<std::size_t> neighbours(std::size_t host, std::size_t shared_leaves) const;
};

}  // namespace fabric_inspect::checks
