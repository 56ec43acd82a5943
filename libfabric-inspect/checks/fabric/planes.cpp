#include "checks/fabric/planes.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

namespace fabric_inspect::checks {

std::map<PortRef, PlanarPort> find_planar_ports(const CheckContext& context) {
  constexpr unsigned kChipsInABox = 4;
  const Fabric& fabric = context.fabric;
  const auto box_of = [](const Node& node) {
    return node.is_switch() ? node.system_guid.value_or(node.id.guid) : node.id.guid;
  };
  std::map<Guid, unsigned> chips_seen;
  std::set<Guid> with_inner_links;
  for (const Node& node : fabric.nodes) {
    if (!is_quantum3(node.device_id)) continue;
    ++chips_seen[box_of(node)];
    for (const Port& port : node.ports) {
      if (port.peer && fabric.node(*port.peer).is_switch() && !fabric.has_cable(*port.peer))
        with_inner_links.insert(box_of(node));
    }
  }

  std::map<std::tuple<Guid, Guid, PortNumber>, std::vector<Link>> ports;
  for (const Link cable : context.cables) {
    if (!is_quantum3(fabric.node(cable.a).device_id) || fabric.reported_rate(cable.a).width != Width::x1) continue;
    const Node& far = fabric.node(cable.b);
    ports[{box_of(fabric.node(cable.a)), box_of(far), far.is_switch() ? cable.a.port : 0}].push_back(cable);
  }

  std::map<PortRef, PlanarPort> by_plane;
  for (const auto& [key, planes] : ports) {
    const Guid box = std::get<0>(key);
    const unsigned absent = kChipsInABox - std::min(kChipsInABox, chips_seen[box]);
    const unsigned unseen = with_inner_links.contains(box) ? 0 : absent;
    const PlanarPort port{
        std::ranges::min(planes, {},
                         [&](Link plane) { return fabric.reported_rate(plane.a).speed.value_or(Speed::xdr); }),
        std::min(kChipsInABox, static_cast<unsigned>(planes.size()) + unseen), absent > unseen};
    for (const Link plane : planes) by_plane.emplace(plane.a, port);
  }
  return by_plane;
}

}  // namespace fabric_inspect::checks
