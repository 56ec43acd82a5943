#include "metrics/link_memory.hpp"

namespace fabric_inspect::metrics {

void LinkMemory::update(const monitor::Topology& topology, const Devices& devices, Instant now) {
  const Fabric& fabric = topology.fabric;
  const auto key_of = [&](PortRef ref) { return EndKey{port_guid(fabric, ref), ref.port}; };
  for (auto& [key, end] : ends_) {
    if (end.is_up) end.last_known = now;
    end.is_in_sight = end.is_cabled = false;
    end.is_up.reset();
  }

  for (const DeviceKind kind : values_of<DeviceKind>()) {
    for (const Device& device : devices.of(kind)) {
      for (const auto& [slot, labels] : device.ports) {
        const PortRef ref = topology.ports[slot];
        const Port& port = topology.port(slot);
        if (port.peer && !devices.is_unseen[slot])
          ends_[key_of(ref)] = {kind, Labels(labels).add(link_labels(fabric, ref)), key_of(*port.peer)};
        const auto known = ends_.find(key_of(ref));
        if (known == ends_.end() || devices.is_unseen[slot]) continue;
        End& end = known->second;
        end.is_in_sight = true;
        end.is_cabled = port.peer.has_value();
        if (port.peer || port.link.state || port.link.physical_state) end.is_up = topology.has_link(slot);
      }
    }
  }

  constexpr auto kLongestAbsence = std::chrono::weeks(1);
  for (auto each = ends_.begin(); each != ends_.end();) {
    auto& [key, end] = *each;
    const auto far = ends_.find(end.peer);
    const bool is_mutual = far != ends_.end() && far->second.peer == key;
    // An adapter whose link is down is out of reach, but its switch tells.
    if (!end.is_in_sight && is_mutual && far->second.is_in_sight) end.is_up = far->second.is_up;
    const bool was_recabled = !end.is_cabled && !is_mutual && far != ends_.end() && far->second.is_cabled;
    const bool is_long_gone = !end.is_up && now - end.last_known > kLongestAbsence;
    each = was_recabled || is_long_gone ? ends_.erase(each) : std::next(each);
  }
}

void LinkMemory::write(Exposition& out) const {
  for (const DeviceKind kind : values_of<DeviceKind>()) {
    out.gauge(metric_name(kind, "port_link_up"), "1 while the link is up; 0, with its last peer, once it is down.");
    for (const auto& [key, end] : ends_) {
      if (end.kind == kind && end.is_up) out.flag(end.labels, *end.is_up);
    }
  }
}

}  // namespace fabric_inspect::metrics
