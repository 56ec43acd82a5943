// Hosts, as their adapters' names show them.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::checks {

/// One of a host's links to a switch.
struct Rail {
  std::string_view name;  // the adapter's within the host: "mlx5_0", "mlx4_0 port 2"
  PortRef adapter;
  PortRef leaf;
};

/// The names of a host's rails, in order.
using Build = std::vector<std::string_view>;

struct RailedHost {
  std::string_view name;
  std::span<const Rail> rails;  // in order of name
  std::size_t build = 0;        // among the map's

  /// Null where it has none of that name.
  const Rail* rail(std::string_view rail_name) const;
};

/// Its texts last as long as it and the fabric do.
class HostMap {
 public:
  explicit HostMap(const Fabric& fabric);
  HostMap(const HostMap&) = delete;
  HostMap& operator=(const HostMap&) = delete;

  std::vector<RailedHost> hosts;
  std::vector<Build> builds;  // each once

  /// The other hosts that share at least so many leaves with one.
  std::vector<std::size_t> neighbours(std::size_t host, std::size_t shared_leaves) const;

 private:
  void find_builds();

  std::set<std::string, std::less<>> rail_names_;
  std::vector<Rail> rails_;                                 // host by host
  std::vector<std::pair<NodeIndex, std::size_t>> on_leaf_;  // leaves and their hosts, in order
};

}  // namespace fabric_inspect::checks
