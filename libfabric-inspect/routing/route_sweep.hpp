// The routes between many hosts. Those to one LID form a tree, so each switch is looked at once for each LID.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "routing/route_trace.hpp"

namespace fabric_inspect::routing {

struct RouteVisit {
  RouteStep step;             // of a loop, the least of its hops has the end
  std::uint32_t senders = 0;  // end ports whose routes pass here
};

/// Gets one LID of an end port, and each switch that the routes to it pass.
using RouteVisitor = std::function<void(PortRef to, Lid lid, std::span<const RouteVisit> visits)>;

/// Follows the routes to each of the end ports from those of all other hosts. Ports that can have no routes, being
/// inactive, without a LID or not on a switch, are left out.
void sweep_routes(const Fabric& fabric, std::span<const PortRef> ends, const RouteVisitor& visit);

/// The ports of all adapters and routers.
std::vector<PortRef> end_ports(const Fabric& fabric);

/// The blocks of a forwarding table that hold the LIDs of these ports, in order.
std::vector<std::uint16_t> blocks_in_use(const Fabric& fabric, std::span<const PortRef> ends);

/// Numbers the hosts of the given end ports from 0. An adapter that names no host is one by itself.
std::vector<std::size_t> number_hosts(const Fabric& fabric, std::span<const PortRef> ends);

}  // namespace fabric_inspect::routing
