// Following forwarding tables. These are the static routes: adaptive routing may send packets another way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::routing {

enum class RouteEnd : std::uint8_t {
  arrived,
  no_entry,
  port_down,
  port_not_active,
  wrong_node,
  loop,
  no_lid,
  table_unread,
  link_unexplored,
};
constexpr auto words_of(RouteEnd) {
  return words("arrived", "no_entry", "port_down", "port_not_active", "wrong_node", "loop", "no_lid", "table_unread",
               "link_unexplored");
}

/// Whether packets are known to be lost, unlike where the trace could only not go on.
constexpr bool is_broken(RouteEnd end) {
  return end != RouteEnd::arrived && end != RouteEnd::table_unread && end != RouteEnd::link_unexplored;
}

/// What one node does with a packet.
struct RouteStep {
  PortRef exit;                 // port 0 where the packet does not leave
  std::optional<RouteEnd> end;  // empty where it goes on to another switch
};

/// `to` is an end port, or port 0 of a switch, and `lid` is one of its LIDs.
RouteStep forward(const Fabric& fabric, NodeIndex at_switch, PortRef to, Lid lid);

struct LftPath {
  PortRef from;
  PortRef to;
  std::optional<Lid> lid;
  std::vector<PortRef> hops;  // each node on the way, with the port that it sends from
  RouteEnd end = RouteEnd::arrived;
  PortRef stop;  // the last step
};

/// The route to one LID of `to`, by default its first. Port 0 stands for a switch.
LftPath trace_route(const Fabric& fabric, PortRef from, PortRef to, std::optional<Lid> lid = std::nullopt);

/// For each hop, how many other links lead as directly to the route's end.
std::vector<unsigned> count_alternatives(const Fabric& fabric, const LftPath& route);

/// "leaf01 has no route", "leaf01 port 3 is down".
std::string describe_stop(const Fabric& fabric, RouteEnd end, PortRef stop);

}  // namespace fabric_inspect::routing
