#include "metrics/link_states.hpp"

namespace fabric_inspect::metrics {

LinkStates::LinkStates(const monitor::Topology& topology, const Devices& devices, const topology::LastPeers& last_peers,
                       topology::Shard shard) {
  const auto add = [&](const Fabric& fabric, PortRef end, bool is_up) {
    if (!shard.has_port(fabric, end)) return;
    const Guid guid = port_guid(fabric, end);
    const Labels labels =
        Labels("guid", to_string(guid)).add("port", std::to_string(end.port)).add(link_labels(fabric, end));
    ends_.try_emplace({guid, end.port}, End{kind_of(fabric.node(end)), labels, is_up});
  };
  for (monitor::Slot slot = 0; slot < topology.size(); ++slot) {
    if (topology.port(slot).peer && !devices.is_unseen[slot] && !devices.is_twin[slot])
      add(topology.fabric, topology.ports[slot], true);
  }

  const Fabric& lost = last_peers.lost();
  const auto has_link = [&](PortRef end) -> std::optional<bool> {
    const std::optional<monitor::Slot> slot = topology.find(lost.key(end));
    if (!slot || devices.is_unseen[*slot]) return std::nullopt;
    const LinkEnd& link = topology.port(*slot).link;
    return link.state || link.physical_state ? std::optional(link.has_link()) : std::nullopt;
  };
  for (const Link link : lost.links()) {
    for (const auto& [near, far] : {std::pair(link.a, link.b), std::pair(link.b, link.a)}) {
      // An adapter whose link is down is out of reach, but its switch tells.
      if (const auto is_up = topology.find(lost.key(near)) ? has_link(near) : has_link(far)) add(lost, near, *is_up);
    }
  }
}

void LinkStates::write(Exposition& out) const {
  for (const DeviceKind kind : values_of<DeviceKind>()) {
    out.gauge(metric_name(kind, "port_link_up"), "1 while the link is up; 0, with its last peer, once it is down.");
    for (const auto& [key, end] : ends_) {
      if (end.kind == kind) out.flag(end.labels, end.is_up);
    }
  }
}

}  // namespace fabric_inspect::metrics
