#pragma once

#include <map>
#include <memory>
#include <optional>

#include "monitor/sweep.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::monitor {

/// Directed routes for the questions of a sweep, and of the slow readings after it. They avoid links that may have
/// failed since the topology was made, where each question would cost a time-out. Copies share the routes.
class SweepRoutes {
 public:
  void use(std::shared_ptr<const Topology> topology);
  const Topology& topology() const { return *topology_; }

  void begin_sweep(Instant now);
  /// For as long as it may take to find out whether it has.
  void avoid_link(Slot end);

  /// As DirectedRoutes::to().
  std::optional<mad::DirectedRoute> to(PortRef port);

 private:
  bool crosses_avoided_link(PortRef port) const;
  void find_detours();

  std::shared_ptr<const Topology> topology_;
  std::shared_ptr<const survey::DirectedRoutes> shortest_;
  std::shared_ptr<const survey::DirectedRoutes> detours_;
  std::map<PortRef, Instant> avoided_since_;
  Instant sweep_began_;
  bool are_detours_stale_ = false;
  unsigned searches_left_ = 0;  // in this sweep: each one covers the whole fabric
};

}  // namespace fabric_inspect::monitor
