#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/subnet.hpp"

namespace fabric_inspect::sim {

/// What one adapter wants to send to another.
struct Flow {
  PortRef from;
  PortRef to;
  double share;  // of the sender's link
};

/// Turns flows into rising counters. Where a link is oversubscribed its flows slow down alike, and the ports before
/// it wait, as credit-based flow control makes them.
class Traffic {
 public:
  explicit Traffic(Subnet& subnet) : subnet_(subnet) {}

  /// Replaces those that ran before.
  void run(std::span<const Flow> flows);

 private:
  using Place = std::uint32_t;  // of a port, in `loads_`
  static constexpr Place kNoPeer = UINT32_MAX;

  /// In bytes a second.
  struct Load {
    float capacity = 0;
    float wanted = 0;
    float sent = 0;
    float held_back = 0;
    Place peer = kNoPeer;
  };

  struct Path {
    PortRef from;
    PortRef to;
    std::uint32_t first, end;  // in `exits_`
  };

  Place place_of(PortRef ref) const { return first_places_[ref.node] + ref.port - 1; }
  void survey_links();
  void find_paths(std::span<const Flow> flows);
  void set_meters();

  Subnet& subnet_;
  std::optional<std::uint64_t> revision_;  // of the subnet, when its links were surveyed
  std::vector<Place> first_places_;        // by node, and one more
  std::vector<Load> loads_;
  std::vector<Path> paths_;  // of the last flows, which mostly go on
  std::vector<Place> exits_;
};

}  // namespace fabric_inspect::sim
