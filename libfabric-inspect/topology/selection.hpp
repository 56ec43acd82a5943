// What --hosts and --rail leave of a fabric.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::topology {

struct Selector {
  /// Only these hosts, and every link on a shortest path between two of their adapters. Empty for all.
  std::vector<std::string> hosts;
  /// Only adapters whose names match, after the host: "mlx5_[0-3]", "mlx5_[8-11],HCA-*". Without `hosts`, every switch
  /// stays.
  std::optional<std::string> rail;

  bool selects_all() const { return hosts.empty() && !rail; }
};

/// A part of one Fabric, which stays as it is.
struct Selection {
  std::vector<bool> nodes;     // by index
  std::vector<PortRef> ports;  // in order; both ends of each link
  /// Those of the fabric that could hide something selected, and one for the hosts that were not found.
  std::vector<Gap> gaps;
  std::vector<std::string> missing_hosts;
  std::vector<std::string> hosts_without_rail;  // of those, the ones that have only other adapters
  std::optional<std::string> unmatched_rails;   // a sentence on the parts of --rail that match nothing; it is a gap too

  bool contains(PortRef port) const;
  std::vector<NodeIndex> node_list() const;
};

/// Throws InputError where the selector matches no adapter at all.
Selection select_part(const Fabric& fabric, const Selector& selector);

/// Drops every other node and port, so that a switch's ports may have holes. The origin may go too.
void narrow(Fabric& fabric, const Selection& selection);

/// Whether narrow() has made it: then what it lacks may well be on the fabric.
bool is_excerpt(const Fabric& fabric);

}  // namespace fabric_inspect::topology
