#pragma once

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
  explicit Traffic(Subnet& subnet);

  /// Replaces those that ran before.
  void run(std::span<const Flow> flows);

 private:
  /// In bytes a second.
  struct Load {
    double wanted = 0;
    double sent = 0;
    double held_back = 0;
  };

  Load& load(PortRef ref) { return loads_[first_load_[ref.node] + ref.port]; }
  double capacity(PortRef ref) const;
  void set_meters();

  Subnet& subnet_;
  std::vector<std::size_t> first_load_;  // by node
  std::vector<Load> loads_;
};

}  // namespace fabric_inspect::sim
