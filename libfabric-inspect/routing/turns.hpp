// A route that enters a switch by one link between switches and leaves by another makes a turn: the first link's
// buffers drain only if the second has credits.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <vector>

#include "routing/cycles.hpp"
#include "routing/port_index.hpp"

namespace fabric_inspect::routing {

enum class Traffic : std::uint8_t {
  hosts,
  multicast,
  switches,  // to or from a switch, or a node inside one
};

/// The packets of one route, or of one multicast group.
struct Flow {
  Traffic traffic = Traffic::hosts;
  Lid lid{};
  PortRef from;  // these two are not for a group
  PortRef to;
};

struct Turn {
  PortNumber entry = 0;  // by which the packets came into the switch of `first`
  PortRef first;         // both are sending ports
  PortRef second;
};

/// Every turn of the fabric, whatever its lanes. A vertex is a sending port, by its PortIndex.
class TurnGraph {
 public:
  /// With the turns of hosts and of multicast groups.
  explicit TurnGraph(const Fabric& fabric);

  void add_switch_routes();

  const PortIndex& index() const { return index_; }
  /// Among the turns of that kind of traffic and of the kinds before it.
  Cycles cycles(Traffic most) const;
  /// One that makes a turn of the graph.
  Flow flow_through(Vertex first, Vertex second) const;
  std::vector<Lid> groups() const;
  std::vector<Turn> turns_of(const Flow& flow) const;

 private:
  struct Edge {
    Vertex second;
    Flow flow;  // without its source
  };

  void add(PortRef first, PortRef second, const Flow& flow);
  void add_routes(Traffic traffic);
  std::vector<PortRef> ends_of(Traffic traffic) const;
  /// Calls `visit` with a sending port, the other ports of its switch, and each port that the packets go on by.
  void for_each_group_turn(Lid group, auto visit) const;

  const Fabric& fabric_;
  PortIndex index_;
  std::map<Lid, std::vector<NodeIndex>> groups_;
  std::vector<std::vector<Edge>> edges_;
  std::vector<std::bitset<256>> known_;  // by vertex: the exit ports that its edges lead to
};

}  // namespace fabric_inspect::routing
