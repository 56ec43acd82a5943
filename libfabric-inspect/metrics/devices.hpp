// A fabric as the metrics name it: by port GUID, so that each port of an adapter is a device of its own.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "metrics/exposition.hpp"
#include "monitor/sweep.hpp"
#include "topology/shard.hpp"

namespace fabric_inspect::metrics {

/// The word is part of a metric's name, and the name of the label that holds the device's own.
enum class DeviceKind : std::uint8_t { switch_, hca };
constexpr auto words_of(DeviceKind) { return words("switch", "hca"); }

inline DeviceKind kind_of(const Node& node) { return node.is_switch() ? DeviceKind::switch_ : DeviceKind::hca; }

struct DevicePort {
  monitor::Slot slot;
  Labels labels;  // guid, port
};

struct Device {
  NodeIndex node;
  Labels labels;                     // guid
  std::vector<monitor::Slot> slots;  // those that are watched, so at least one; an adapter has several as planes
};

/// Those that a shard serves. A switch is in one shard, and its ports are in all.
struct Devices {
  Devices() = default;
  Devices(const monitor::Topology& topology, topology::Shard shard);

  const std::vector<Device>& of(DeviceKind kind) const { return kind == DeviceKind::hca ? hcas : switches; }
  const std::vector<DevicePort>& ports_of(DeviceKind kind) const {
    return kind == DeviceKind::hca ? hca_ports : switch_ports;
  }

  std::vector<Device> switches;
  std::vector<Device> hcas;
  std::vector<DevicePort> switch_ports;
  std::vector<DevicePort> hca_ports;
  /// Of nodes whose port GUID an earlier node has. They get no series, because no label would tell the two apart.
  std::size_t ports_left_out = 0;
  /// By slot: see unseen_links().
  std::vector<bool> is_unseen;
  std::vector<bool> is_twin;  // by slot: another node has its GUID, and so its series
};

/// By slot: neither end answers, and one is at a gap. The topology remembers such a link, and cannot vouch for it.
std::vector<bool> unseen_links(const monitor::Sweep& sweep);

/// "infiniband_switch_NAME".
std::string metric_name(DeviceKind kind, std::string_view name);

/// The values of labels. Port 0 stands for the whole node.
Guid port_guid(const Fabric& fabric, PortRef ref);
std::string_view name_label(const Node& node);
std::string lid_label(const Port& port);

/// The name of a port's device, and `uplink`, `uplink_guid`, `uplink_type` and `uplink_port` for its peer.
Labels link_labels(const Fabric& fabric, PortRef cabled);

}  // namespace fabric_inspect::metrics
