#pragma once

#include <map>
#include <optional>

#include "model/fabric.hpp"

namespace fabric_inspect::topology {

/// The cables that were seen once and are gone, so that a down port can name its last peer.
///
/// A cable is forgotten once either end is cabled to anything, since one that was moved is not down; and after a week
/// in which neither end could be seen.
class LastPeers {
 public:
  /// What is known once the fabric has gone from `before` to `now`.
  LastPeers after(const Fabric& before, const Fabric& now, WallTime time = {}) const;

  /// Those cables, and the nodes at their ends as they were last seen, without their other ports.
  const Fabric& lost() const { return lost_; }
  /// The last peer of a port, as a port of lost().
  std::optional<PortRef> of(PortKey port) const;

 private:
  Fabric lost_;
  std::map<PortKey, WallTime> out_of_sight_since_;  // by each such cable's lesser end
};

}  // namespace fabric_inspect::topology
