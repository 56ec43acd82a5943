// Which of its findings a shard serves, so that together the shards serve each once.
#pragma once

#include <optional>

#include "checks/finding.hpp"
#include "topology/last_peers.hpp"
#include "topology/shard.hpp"

namespace fabric_inspect::metrics {

/// Every shard sees the whole topology, and so finds the same in it. Counters, modules and sensors are each one's own.
class ServedFaults {
 public:
  ServedFaults(topology::Shard shard, const Fabric& fabric, const topology::LastPeers& last_peers)
      : shard_(shard), fabric_(fabric), lost_(last_peers.lost()) {}

  /// Whether it tells how many findings the check has, and whether it ran.
  bool has_check(checks::Check check) const;
  bool has_finding(const checks::Finding& finding) const;
  /// A fault at a cable goes with that cable, also once it is down.
  bool has_place(checks::Check check, std::optional<PortRef> at, const std::optional<checks::Place>& peer = {}) const;

 private:
  topology::Shard shard_;
  const Fabric& fabric_;
  const Fabric& lost_;
};

}  // namespace fabric_inspect::metrics
