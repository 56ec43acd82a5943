#include "monitor/live/sweep_routes.hpp"

#include <algorithm>
#include <utility>

namespace fabric_inspect::monitor {

void SweepRoutes::use(std::shared_ptr<const Topology> topology) {
  topology_ = std::move(topology);
  routes_.emplace(topology_->fabric);
  avoided_ = {};
  has_new_hints_ = false;
}

void SweepRoutes::avoid_link(Slot end) {
  const std::optional<PortRef> peer = topology_->port(end).peer;
  // There is no way round an adapter's link.
  if (!peer || !topology_->node(end).is_switch() || !topology_->fabric.node(*peer).is_switch()) return;
  for (const PortRef port : {topology_->ports[end], *peer}) has_new_hints_ |= avoided_.failures.emplace(port, 1).second;
}

bool SweepRoutes::crosses_avoided_link(PortRef port) const {
  const Fabric& fabric = topology_->fabric;
  const PortRef last = fabric.node(port).is_switch() ? port : fabric.port(port).peer.value_or(port);
  return std::ranges::any_of(routes_->exits_to(last.node),
                             [&](PortRef exit) { return avoided_.failures.contains(exit); });
}

std::optional<mad::DirectedRoute> SweepRoutes::to(PortRef port) {
  if (has_new_hints_ && searches_left_ > 0 && crosses_avoided_link(port)) {
    routes_.emplace(topology_->fabric, avoided_);
    has_new_hints_ = false;
    --searches_left_;
  }
  return routes_->to(topology_->fabric, port);
}

}  // namespace fabric_inspect::monitor
