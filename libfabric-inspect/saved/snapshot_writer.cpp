#include <string>

#include "base/choices.hpp"
#include "model/panel.hpp"
#include "saved/snapshot.hpp"
#include "saved/snapshot_readings.hpp"
#include "saved/snapshot_routing.hpp"
#include "saved/snapshot_values.hpp"

namespace fabric_inspect::saved {
namespace {

void write_reference_or_null(json::Writer& json, std::string_view name, const Fabric& fabric,
                             std::optional<PortRef> ref) {
  if (!ref) return json.member(name, std::nullopt);
  json.object(name, [&] { write_port_reference(json, fabric, *ref); });
}

template <Worded Choice>
void write_choices(json::Writer& json, std::string_view name, Choices<Choice> choices) {
  if (choices.empty()) return json.member(name, std::nullopt);
  json.array(name, [&] {
    for (const Choice choice : values_of<Choice>()) {
      if (choices.has(choice)) json.value(choice);
    }
  });
}

void write_address(json::Writer& json, const Address& address) {
  json.member("port_guid", address.port_guid);
  json.member("lid", address.lid);
  json.member("lmc", address.lmc);
  json.member("sm_lid", address.sm_lid);
  json.member("capability_mask", address.capabilities ? std::optional(address.capabilities->mask) : std::nullopt);
  json.member("capability_mask2", address.capabilities ? std::optional(address.capabilities->mask2) : std::nullopt);
}

void write_link_end(json::Writer& json, const LinkEnd& link) {
  json.member("state", link.state);
  json.member("physical_state", link.physical_state);
  json.member("width", link.width);
  json.member("speed", link.speed);
  json.member("mtu", link.mtu);
  json.member("mtu_supported", link.mtu_supported);
  write_choices(json, "widths_enabled", link.widths_enabled);
  write_choices(json, "widths_supported", link.widths_supported);
  write_choices(json, "speeds_enabled", link.speeds_enabled);
  write_choices(json, "speeds_supported", link.speeds_supported);
  if (link.data_lanes) json.member("operational_vls", link.data_lanes);
  if (link.is_ethernet) json.member("ethernet", true);
  if (!link.written_rate.empty()) json.member("rate_as_written", link.written_rate.text());
}

void write_snapshot_port(json::Writer& json, const Fabric& fabric, const Node& node, const Port& port) {
  json.member("number", port.number);
  const std::string label = panel_label(node, port.number);
  json.member("label", label.empty() ? std::nullopt : std::optional<std::string_view>(label));
  write_reference_or_null(json, "peer", fabric, port.peer);
  write_address(json, port.address);
  write_link_end(json, port.link);
  write_readings(json, port);
  if (!port.extras->earlier_counters) return;
  json.key("earlier_counters");
  write_counters(json, *port.extras->earlier_counters);
}

void write_snapshot_gap(json::Writer& json, const Fabric& fabric, const Gap& gap) {
  if (gap.at) {
    write_port_reference(json, fabric, *gap.at);
  } else {
    json.member("guid", std::nullopt);
    json.member("port", std::nullopt);
  }
  json.member("cause", gap.cause);
  json.member("detail", gap.detail);
}

}  // namespace

void write_snapshot_node(json::Writer& json, const Fabric& fabric, const Node& node, std::span<const Port> ports) {
  json.identity(node.id);
  json.member("system_guid", node.system_guid);
  json.member("kind", node.kind);
  json.member("description", node.description);
  json.member("name", node.name());
  json.member("host", node.host());
  json.member("model", node.model());
  json.member("vendor_id", node.vendor_id);
  json.member("device_id", node.device_id);
  json.member("revision", node.revision);
  json.member("port_count", node.port_count);
  json.member("managed", node.managed);
  write_readings(json, node);
  json.objects("ports", ports, [&](const Port& port) { write_snapshot_port(json, fabric, node, port); });
}

void write_port_reference(json::Writer& json, const Fabric& fabric, PortRef ref) {
  json.identity(fabric.node(ref).id);
  json.member("port", ref.port);
}

void write_gaps(json::Writer& json, const Fabric& fabric) {
  json.objects("gaps", fabric.gaps, [&](const Gap& gap) { write_snapshot_gap(json, fabric, gap); });
}

void write_snapshot_members(json::Writer& json, const Fabric& fabric) {
  json.member("schema", "fabric-inspect/snapshot/" + std::to_string(kSnapshotVersion));
  json.member("taken_at", fabric.taken_at);
  json.member("source", fabric.source);
  write_reference_or_null(json, "origin", fabric, fabric.origin);
  json.member("complete", fabric.is_complete());
  write_gaps(json, fabric);
  if (fabric.managers) {
    json.objects("subnet_managers", *fabric.managers, [&](const SubnetManager& manager) {
      write_port_reference(json, fabric, manager.at);
      json.member("state", manager.state);
      json.member("priority", manager.priority);
      json.member("activity_count", manager.activity_count);
    });
  } else {
    json.member("subnet_managers", std::nullopt);
  }
  write_service_levels(json, fabric.service_levels);
  json.objects("nodes", fabric.nodes, [&](const Node& node) { write_snapshot_node(json, fabric, node, node.ports); });
}

void write_snapshot(std::ostream& out, const Fabric& fabric) {
  json::Writer json(out);
  json.object([&] { write_snapshot_members(json, fabric); });
}

}  // namespace fabric_inspect::saved
