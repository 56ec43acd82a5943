#include "monitor/live/sweep_routes.hpp"

#include <algorithm>
#include <utility>

namespace fabric_inspect::monitor {

void SweepRoutes::use(std::shared_ptr<const Topology> topology) {
  topology_ = std::move(topology);
  shortest_ = std::make_shared<survey::DirectedRoutes>(topology_->fabric);
  detours_.reset();
  avoided_since_.clear();
}

void SweepRoutes::begin_sweep(Instant now) {
  constexpr Duration longest_avoidance = std::chrono::seconds(30);
  sweep_began_ = now;
  searches_left_ = 2;
  const auto has_expired = [&](const auto& entry) { return now - entry.second > longest_avoidance; };
  are_detours_stale_ |= std::erase_if(avoided_since_, has_expired) > 0;
}

void SweepRoutes::avoid_link(Slot end) {
  const std::optional<PortRef> peer = topology_->port(end).peer;
  // There is no way round an adapter's link.
  if (!peer || !topology_->node(end).is_switch() || !topology_->fabric.node(*peer).is_switch()) return;
  for (const PortRef port : {topology_->ports[end], *peer})
    are_detours_stale_ |= avoided_since_.insert_or_assign(port, sweep_began_).second;
}

bool SweepRoutes::crosses_avoided_link(PortRef port) const {
  const Fabric& fabric = topology_->fabric;
  const PortRef last = fabric.node(port).is_switch() ? port : fabric.port(port).peer.value_or(port);
  return std::ranges::any_of(shortest_->exits_to(last.node),
                             [&](PortRef exit) { return avoided_since_.contains(exit); });
}

void SweepRoutes::find_detours() {
  survey::DirectedRoutes::Hints hints;
  for (const auto& [port, since] : avoided_since_) hints.failures.emplace(port, 1);
  detours_ = std::make_shared<survey::DirectedRoutes>(topology_->fabric, hints);
  are_detours_stale_ = false;
  --searches_left_;
}

std::optional<mad::DirectedRoute> SweepRoutes::to(PortRef port) {
  if (!avoided_since_.empty() && crosses_avoided_link(port)) {
    if (are_detours_stale_ && searches_left_ > 0) find_detours();
    // The way round may have too many hops.
    if (auto detour = detours_ ? detours_->to(topology_->fabric, port) : std::nullopt) return detour;
  }
  return shortest_->to(topology_->fabric, port);
}

}  // namespace fabric_inspect::monitor
