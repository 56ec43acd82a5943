#include "monitor/live/swept_devices.hpp"

#include <utility>

#include "model/shared_lids.hpp"

namespace fabric_inspect::monitor {

std::vector<SweptPort> swept_ports(const Topology& topology) {
  std::vector<SweptPort> ports;
  ports.reserve(topology.size());
  for (Slot slot = 0; slot < topology.size(); ++slot)
    ports.push_back({topology.ports[slot].port, topology.has_link(slot), topology.port(slot).link->rate()});
  return ports;
}

DeviceChanges update_devices(SweptDevices& devices, survey::CounterReader& reader, const Topology& earlier,
                             const Topology& now, const EarlierSlots& old_slots) {
  const SharedLids shared(now.fabric);
  DeviceChanges changes;
  for (auto& [key, device] : devices) device.first = device.end = device.next = 0;
  auto next = devices.begin();
  for (Slot first = 0, end = 0; first < now.size(); first = end) {
    const Node& node = now.node(first);
    end = node.is_switch() ? now.slots_of(now.ports[first].node).second : first + 1;
    const PortKey key{node.id, node.is_switch() ? PortNumber{0} : now.ports[first].port};
    next = devices.try_emplace(next, key);
    SweptDevice& device = (next++)->second;
    device.key = key;
    device.first = first;
    device.end = device.next = end;
    const auto was = std::exchange(device.target, survey::counter_target(now.fabric, now.ports[first]));
    device.obstacle = device.target ? std::nullopt : std::optional(Cause::no_lid);
    if (device.target && shared.contains(device.target->lid)) {
      device.target.reset();
      device.obstacle = Cause::duplicate_lid;
    }
    if (device.target && (!was || was->port_guid != device.target->port_guid))
      device.counters = &reader.device_of(*device.target);
    bool has_changed = !was || !device.target || was->lid != device.target->lid;
    for (Slot slot = first; slot < end; ++slot) {
      if (!old_slots[slot]) continue;
      const Port &old = earlier.port(*old_slots[slot]), &port = now.port(slot);
      has_changed |= old.link != port.link;
      changes.have_lids_moved |= old.address->lid && port.address->lid && old.address->lid != port.address->lid;
    }
    if (has_changed) changes.changed.push_back(&device);
  }
  for (auto& [key, device] : devices) {
    if (device.first == device.end && device.target) changes.gone.push_back(&device);
  }
  return changes;
}

Samples carry_samples_over(const Samples& samples, const Topology& earlier, const Topology& now,
                           const EarlierSlots& old_slots) {
  Samples carried(now.size());
  for (Slot slot = 0; slot < now.size(); ++slot) {
    if (!old_slots[slot]) continue;
    carried.set(slot, samples[*old_slots[slot]]);
    // A port that has just lost its link is read once more, for the errors that came with that.
    if (earlier.has_link(*old_slots[slot]) && !now.has_link(slot)) carried.set_missing(slot, Cause::no_answer);
  }
  return carried;
}

}  // namespace fabric_inspect::monitor
