#pragma once

#include <memory>
#include <optional>

#include "monitor/sweep.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::monitor {

/// Directed routes for the questions that a sweep waits for. They avoid links that may have failed since the topology
/// was made, where each question would cost a time-out.
class SweepRoutes {
 public:
  void use(std::shared_ptr<const Topology> topology);
  const Topology& topology() const { return *topology_; }

  void begin_sweep() { searches_left_ = 2; }
  void avoid_link(Slot end);

  /// As DirectedRoutes::to().
  std::optional<mad::DirectedRoute> to(PortRef port);

 private:
  bool crosses_avoided_link(PortRef port) const;

  std::shared_ptr<const Topology> topology_;
  std::optional<survey::DirectedRoutes> routes_;
  survey::DirectedRoutes::Hints avoided_;
  bool has_new_hints_ = false;  // that `routes_` does not know
  unsigned searches_left_ = 0;  // in this sweep: each one covers the whole fabric
};

}  // namespace fabric_inspect::monitor
