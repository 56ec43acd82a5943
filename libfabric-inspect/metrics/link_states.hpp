#pragma once

#include <map>

#include "metrics/devices.hpp"
#include "monitor/sweep.hpp"
#include "topology/last_peers.hpp"

namespace fabric_inspect::metrics {

/// The series of links: 1 for one that is up, and 0, with its last peer, for one that is down.
class LinkStates {
 public:
  LinkStates(const monitor::Topology& topology, const Devices& devices, const topology::LastPeers& last_peers,
             topology::Shard shard);

  void write(Exposition& out) const;

 private:
  struct End {
    DeviceKind kind;
    Labels labels;
    bool is_up;
  };

  /// By what the labels have, so that no two ends can share them.
  std::map<std::pair<Guid, PortNumber>, End> ends_;
};

}  // namespace fabric_inspect::metrics
