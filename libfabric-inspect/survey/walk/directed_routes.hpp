#pragma once

#include <map>
#include <optional>
#include <vector>

#include "mad/request.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::survey {

/// The best directed route from a fabric's origin to each node. Only switches forward.
class DirectedRoutes {
 public:
  struct Hints {
    std::map<PortRef, unsigned> failures;     // how many silent routes left by each port; such ports are avoided
    std::map<PortRef, PortRef> likely_peers;  // links that one end has reported
  };

  explicit DirectedRoutes(const Fabric& fabric) : DirectedRoutes(fabric, Hints{}) {}
  DirectedRoutes(const Fabric& fabric, const Hints& hints);

  /// Nothing where no route of 63 hops or fewer is known.
  std::optional<mad::DirectedRoute> to(NodeIndex node) const;

  /// The route that enters an adapter by this very port; for a switch's port, the switch's route.
  std::optional<mad::DirectedRoute> to(const Fabric& fabric, PortRef port) const;

  /// The ports that the node's route leaves by, from the origin on.
  std::vector<PortRef> exits_to(NodeIndex node) const;

 private:
  struct Step {
    std::optional<PortRef> from;
    std::uint64_t cost = UINT64_MAX;
  };
  std::vector<Step> steps_;
};

}  // namespace fabric_inspect::survey
