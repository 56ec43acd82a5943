#include "metrics/devices.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "base/text.hpp"

namespace fabric_inspect::metrics {

Devices::Devices(const monitor::Topology& topology, topology::Shard shard)
    : is_unseen(topology.size()), is_twin(topology.size()) {
  struct Owner {
    NodeIndex node;
    std::optional<std::size_t> position{};
  };
  const Fabric& fabric = topology.fabric;
  std::unordered_map<Guid, Owner> owners;
  // The first node with a GUID may be another shard's.
  for (NodeIndex node = 0; node < fabric.nodes.size() && !shard.is_whole(); ++node) {
    for (const Port& port : fabric.nodes[node].ports)
      owners.try_emplace(port_guid(fabric, {node, port.number}), Owner{node});
  }
  for (monitor::Slot slot = 0; slot < topology.size(); ++slot) {
    const PortRef ref = topology.ports[slot];
    const Guid guid = port_guid(fabric, ref);
    const bool is_hca = kind_of(topology.node(slot)) == DeviceKind::hca, is_served = shard.has_port(fabric, ref);
    Owner& owner = owners.try_emplace(guid, Owner{ref.node}).first->second;
    if (owner.node != ref.node) {
      is_twin[slot] = true;
      if (is_served && topology.has_link(slot)) ++ports_left_out;
      continue;
    }
    const Labels labels("guid", to_string(guid));
    if (is_served) (is_hca ? hca_ports : switch_ports).push_back({slot, labels.with("port", std::to_string(ref.port))});
    if (!shard.has_device(fabric, ref)) continue;
    std::vector<Device>& devices = is_hca ? hcas : switches;
    if (!owner.position) {
      owner.position = devices.size();
      devices.push_back({ref.node, labels});
    }
    devices[*owner.position].slots.push_back(slot);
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
  return port != nullptr ? port->address->port_guid.value_or(node.id.guid) : node.id.guid;
}

std::string_view name_label(const Node& node) { return node.name() ? trim(*node.name()) : std::string_view{}; }

std::string lid_label(const Port& port) { return to_string(port.address->lid.value_or(Lid{0})); }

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
