#include "metrics/devices.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"

namespace fabric_inspect::metrics {
Devices::Devices(const monitor::Topology& topology) : is_unseen(topology.size()) {
  struct Owner {
    NodeIndex node;
    std::size_t position;
  };
  std::unordered_map<Guid, Owner> owners;
  for (monitor::Slot slot = 0; slot < topology.size(); ++slot) {
    const PortRef ref = topology.ports[slot];
    const Guid guid = port_guid(topology.fabric, ref);
    std::vector<Device>& devices = kind_of(topology.node(slot)) == DeviceKind::hca ? hcas : switches;
    const auto [owner, is_new] = owners.try_emplace(guid, Owner{ref.node, devices.size()});
    if (is_new) devices.push_back({ref.node, Labels("guid", to_string(guid))});
    if (owner->second.node == ref.node) {
      Device& device = devices[owner->second.position];
      device.ports.push_back({slot, device.labels.with("port", std::to_string(ref.port))});
    } else if (topology.has_link(slot)) {
      ++ports_left_out;
    }
  }
}

std::vector<bool> unseen_links(const monitor::Sweep& sweep) {
  const monitor::Topology& topology = *sweep.topology;
  std::vector<bool> is_at_gap(topology.fabric.nodes.size());
  for (const Gap& gap : topology.fabric.gaps) {
    const Port* port = gap.at ? topology.fabric.node(*gap.at).find_port(gap.at->port) : nullptr;
    if (gap.at) is_at_gap[port != nullptr && port->peer ? port->peer->node : gap.at->node] = true;
  }
  std::vector<bool> unseen(topology.size());
  for (monitor::Slot slot = 0; slot < topology.size(); ++slot) {
    if (sweep.samples[slot].missing != Cause::no_answer) continue;
    const PortRef far = topology.port(slot).peer.value_or(topology.ports[slot]);
    const std::optional<monitor::Slot> far_slot = topology.find(far);
    unseen[slot] = (is_at_gap[topology.ports[slot].node] || is_at_gap[far.node]) &&
                   (!far_slot || sweep.samples[*far_slot].missing == Cause::no_answer);
  }
  return unseen;
}

std::string metric_name(DeviceKind kind, std::string_view name) {
  return fmt::format("infiniband_{}_{}", word(kind), name);
}

Guid port_guid(const Fabric& fabric, PortRef ref) {
  const Node& node = fabric.node(ref);
  const Port* port = ref.port == 0 && !node.ports.empty() ? &node.ports.front() : node.find_port(ref.port);
  return port != nullptr ? port->address.port_guid.value_or(node.id.guid) : node.id.guid;
}

std::string_view name_label(const Node& node) { return node.name() ? trim(*node.name()) : std::string_view{}; }

std::string lid_label(const Port& port) { return to_string(port.address.lid.value_or(Lid{0})); }

Labels link_labels(const Fabric& fabric, PortRef cabled) {
  const PortRef peer = *fabric.port(cabled).peer;
  Labels labels(word(kind_of(fabric.node(cabled))), name_label(fabric.node(cabled)));
  labels.add("uplink", name_label(fabric.node(peer)))
      .add("uplink_guid", to_string(port_guid(fabric, peer)))
      .add("uplink_type", fabric.node(peer).is_switch() ? "SW" : "CA")
      .add("uplink_port", std::to_string(peer.port));
  return labels;
}

}  // namespace fabric_inspect::metrics
