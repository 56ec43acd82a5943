#pragma once

#include <map>
#include <optional>
#include <utility>

#include "metrics/devices.hpp"

namespace fabric_inspect::metrics {

/// Every link seen so far, so that one that is down can still name its peer.
///
/// A link is forgotten once either end is cabled to something else, or after a week in which neither could be seen.
class LinkMemory {
 public:
  void update(const monitor::Topology& topology, const Devices& devices, Instant now);
  void write(Exposition& out) const;

 private:
  /// As the labels have it, so that no two ends can share them.
  using EndKey = std::pair<Guid, PortNumber>;

  struct End {
    DeviceKind kind;
    Labels labels;
    EndKey peer;
    bool is_in_sight = false;
    bool is_cabled = false;  // to `peer`, in the newest topology
    std::optional<bool> is_up;
    Instant last_known;
  };

  std::map<EndKey, End> ends_;
};

}  // namespace fabric_inspect::metrics
