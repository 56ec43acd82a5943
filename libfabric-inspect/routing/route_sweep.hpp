// The routes between many hosts. Those to one LID form a tree, so each switch is looked at once for each LID.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "routing/route_trace.hpp"

namespace fabric_inspect::routing {

struct RouteVisit {
  RouteStep step;              // of a loop, the least of its hops has the end
  std::uint32_t senders = 0;   // end ports whose routes pass here
  std::uint32_t starting = 0;  // of those, the ones on this switch
  std::uint32_t next = kLast;  // among the visits
  std::uint32_t links = 0;     // from here to the destination; 0 where the route does not arrive

  static constexpr std::uint32_t kLast = UINT32_MAX;
};

/// Whether both this switch and the next send the packets on to a switch.
inline bool goes_on_twice(const RouteVisit& visit, std::span<const RouteVisit> visits) {
  return !visit.step.end && visit.next != RouteVisit::kLast && !visits[visit.next].step.end;
}

/// Gets one LID of an end port, and each switch that the routes to it pass.
using RouteVisitor = std::function<void(PortRef to, Lid lid, std::span<const RouteVisit> visits)>;

/// A share of the destinations, so that two threads can divide a sweep. The halves in turn are the whole, in its order.
enum class Share : std::uint8_t { whole, first_half, second_half };

/// Follows the routes to each of the end ports from those of all other hosts. Ports that can have no routes, being
/// inactive, without a LID or not on a switch, are left out.
void sweep_routes(const Fabric& fabric, std::span<const PortRef> ends, const RouteVisitor& visit,
                  Share share = Share::whole);

/// Follows the routes between all of the ends, also those within a host. Port 0 stands for a switch. The destinations
/// of one switch follow each other.
void sweep_all_routes(const Fabric& fabric, std::span<const PortRef> ends, const RouteVisitor& visit,
                      Share share = Share::whole);

/// The switch at which an end's routes start. Nothing where it can have none.
std::optional<NodeIndex> first_switch(const Fabric& fabric, PortRef end);

/// The end ports that can have routes, without those inside a switch.
std::vector<PortRef> host_ports(const Fabric& fabric);

/// Whatever has a LID and can have routes: end ports, aggregation nodes, and port 0 of each switch.
std::vector<PortRef> addressed_ports(const Fabric& fabric);

/// The ports of all adapters and routers.
std::vector<PortRef> end_ports(const Fabric& fabric);

/// The blocks of a forwarding table that hold the LIDs of these ports, in order.
std::vector<std::uint16_t> blocks_in_use(const Fabric& fabric, std::span<const PortRef> ends);

/// Numbers the hosts of the given end ports from 0. An adapter that names no host is one by itself.
std::vector<std::size_t> number_hosts(const Fabric& fabric, std::span<const PortRef> ends);

}  // namespace fabric_inspect::routing
