#include <fmt/format.h>

#include <algorithm>

#include "metrics/families.hpp"

namespace fabric_inspect::metrics {
namespace {

double signalled_bytes_per_second(LinkRate rate) {
  constexpr std::array<double, kWords<Speed>.size()> lane_gigabits{2.5,      5,      10,     10.3125, 14.0625,
                                                                   25.78125, 53.125, 106.25, 212.5};
  return lanes(rate.width) * lane_gigabits[static_cast<std::size_t>(rate.speed)] * 1e9 / 8;
}

void write_names(Exposition& out, const monitor::Topology& topology, DeviceKind kind, const Devices& devices) {
  const Fabric& fabric = topology.fabric;
  out.gauge(metric_name(kind, "info"), "The device's name and LID.");
  for (const Device& device : devices.of(kind)) {
    out.flag(device.labels.with(word(kind), name_label(fabric.nodes[device.node]))
                 .add("lid", lid_label(topology.port(device.slots.front()))));
  }
  out.gauge(metric_name(kind, "uplink_info"), "What the port is cabled to.");
  for (const auto& [slot, labels] : devices.ports_of(kind)) {
    const std::optional<PortRef> peer = topology.port(slot).peer;
    if (!peer || devices.is_unseen[slot]) continue;
    out.flag(
        Labels(labels).add(link_labels(fabric, topology.ports[slot])).add("uplink_lid", lid_label(fabric.port(*peer))));
  }
}

void write_hosts(Exposition& out, const Fabric& fabric, const Devices& devices) {
  out.gauge("infiniband_hca_host_info", "The host that the adapter's name gives.");
  for (const Device& device : devices.hcas) {
    if (const auto host = fabric.nodes[device.node].host()) out.flag(device.labels.with("host", *host));
  }
}

void write_managers(Exposition& out, const Fabric& fabric) {
  if (!fabric.managers) return;
  out.gauge("infiniband_subnet_manager_info", "Each subnet manager, with its state and priority.");
  for (const SubnetManager& manager : *fabric.managers) {
    out.flag(Labels("guid", to_string(port_guid(fabric, manager.at)))
                 .add("name", name_label(fabric.node(manager.at)))
                 .add("state", manager.state ? word(*manager.state) : "silent")
                 .add("priority", manager.priority ? std::to_string(*manager.priority) : ""));
  }
}

void write_link_info(Exposition& out, const monitor::Topology& topology, DeviceKind kind, const Devices& devices) {
  const auto known = [](const auto& fact) { return fact ? word(*fact) : std::string_view{}; };
  out.gauge(metric_name(kind, "port_link_info"), "The logical state, width and speed of a link that is up.");
  for (const auto& [slot, labels] : devices.ports_of(kind)) {
    const LinkEnd& link = topology.port(slot).link;
    if (!topology.has_link(slot) || devices.is_unseen[slot]) continue;
    const ReportedRate rate = topology.fabric.reported_rate(topology.ports[slot]);
    out.flag(labels.with("state", known(link.state)).add("width", known(rate.width)).add("speed", known(rate.speed)));
  }
}

/// An adapter's rate has no port label, so it is that of its planes together.
void write_rates(Exposition& out, const monitor::Topology& topology, const Devices& devices, std::string_view name,
                 std::string_view help, double (*bytes_per_second)(LinkRate)) {
  const auto rate_at = [&](monitor::Slot slot) {
    return topology.port(slot).peer && !devices.is_unseen[slot] ? topology.fabric.rate(topology.ports[slot])
                                                                : std::nullopt;
  };
  out.gauge(fmt::format("infiniband_switch_port_{}_bytes_per_second", name), help);
  for (const auto& [slot, labels] : devices.switch_ports) {
    if (const auto rate = rate_at(slot)) out.measure(labels, bytes_per_second(*rate));
  }
  out.gauge(fmt::format("infiniband_hca_{}_bytes_per_second", name), help);
  for (const Device& device : devices.hcas) {
    double total = 0;
    for (const monitor::Slot plane : device.slots) {
      if (const auto rate = rate_at(plane)) total += bytes_per_second(*rate);
    }
    if (total > 0) out.measure(device.labels, total);
  }
}

void write_firmware(Exposition& out, const monitor::Sweep& sweep, DeviceKind kind, const std::vector<Device>& devices) {
  const monitor::SweepObservation now(sweep);
  const std::vector<Node>& nodes = now.fabric.nodes;
  out.gauge(metric_name(kind, "hardware_info"), "The firmware that the device runs, and which board it is.");
  for (const Device& device : devices) {
    const Reading<Firmware>& firmware = now.firmware(device.node);
    const Reading<Gauges>& sensors = now.gauges({device.node, 0})[ReadingKind::sensors];
    const bool has_identity = sensors && (sensors->text(Gauge::device_part) || sensors->text(Gauge::device_serial));
    if (!firmware && !has_identity) continue;
    Labels labels = device.labels;
    if (firmware) labels.add("firmware_version", to_string(firmware->version)).add("psid", firmware->psid);
    if (has_identity)
      labels.add("part_number", sensors->describe(Gauge::device_part))
          .add("serial_number", sensors->describe(Gauge::device_serial));
    out.flag(labels.add(word(kind), name_label(nodes[device.node])));
  }
  out.gauge(metric_name(kind, "uptime_seconds"), "Time since the device was last reset.");
  for (const Device& device : devices) {
    if (const auto uptime = sweep.uptime(device.node))
      out.count(device.labels, std::max(*uptime, Duration{}) / std::chrono::seconds(1));
  }
}

}  // namespace

void write_inventory(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style) {
  const monitor::Topology& topology = *sweep.topology;
  for (const DeviceKind kind : values_of<DeviceKind>()) {
    write_names(out, topology, kind, devices);
    write_link_info(out, topology, kind, devices);
    write_firmware(out, sweep, kind, devices.of(kind));
  }
  write_hosts(out, topology.fabric, devices);
  if (style.shard.is_first()) write_managers(out, topology.fabric);
  write_rates(out, topology, devices, "rate", "The data that the link can carry in one direction.",
              data_bytes_per_second);
  write_rates(out, topology, devices, "raw_rate", "The link's signalling rate in one direction.",
              signalled_bytes_per_second);
}

}  // namespace fabric_inspect::metrics
