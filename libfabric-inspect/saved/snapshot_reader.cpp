#include <fmt/core.h>

#include <algorithm>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "saved/limits.hpp"
#include "saved/snapshot.hpp"
#include "saved/snapshot_readings.hpp"
#include "saved/snapshot_routing.hpp"
#include "saved/snapshot_values.hpp"

namespace fabric_inspect::saved {
namespace {

std::optional<Lid> read_lid(const json::Value& object, std::string_view name) {
  return assigned_lid(object.maybe<std::uint16_t>(name).value_or(0));
}

template <Worded Choice>
Choices<Choice> read_choices(const json::Value& object, std::string_view name) {
  Choices<Choice> choices;
  for (const json::Value& item : object.items_of(name)) choices.add(item.as<Choice>());
  return choices;
}

Address read_address(const json::Value& port) {
  Address address{.port_guid = port.maybe<Guid>("port_guid"),
                  .lid = read_lid(port, "lid"),
                  .lmc = port.maybe<std::uint8_t>("lmc"),
                  .sm_lid = read_lid(port, "sm_lid")};
  if (address.lmc > 7) port["lmc"].reject("is more than 7");
  if (const auto mask = port.maybe<std::uint32_t>("capability_mask")) {
    address.capabilities = {*mask, port.maybe<std::uint16_t>("capability_mask2").value_or(0)};
  }
  return address;
}

LinkEnd read_link_end(const json::Value& port) {
  // A later release may know widths and speeds that this one does not.
  const std::string width = port.maybe<std::string>("width").value_or(""),
                    speed = port.maybe<std::string>("speed").value_or("");
  const bool is_newer = (!width.empty() && !from_word<Width>(width)) || (!speed.empty() && !from_word<Speed>(speed));
  return {
      .state = port.maybe<PortState>("state"),
      .physical_state = port.maybe<PhysicalState>("physical_state"),
      .width = from_word<Width>(width),
      .speed = from_word<Speed>(speed),
      .mtu = port.maybe<std::uint16_t>("mtu"),
      .mtu_supported = port.maybe<std::uint16_t>("mtu_supported"),
      .widths_enabled = read_choices<Width>(port, "widths_enabled"),
      .widths_supported = read_choices<Width>(port, "widths_supported"),
      .speeds_enabled = read_choices<Speed>(port, "speeds_enabled"),
      .speeds_supported = read_choices<Speed>(port, "speeds_supported"),
      .is_ethernet = port.maybe<bool>("ethernet").value_or(false),
      .written_rate = WrittenRate(is_newer ? width + speed : port.maybe<std::string>("rate_as_written").value_or(""))};
}

Port read_snapshot_port(const json::Value& value) {
  Port port{.number = value["number"].as<PortNumber>(), .address = read_address(value), .link = read_link_end(value)};
  if (port.number == 0 || port.number == 255) value["number"].reject("is not a port number from 1 to 254");
  port.label = value.maybe<std::string>("label").value_or("");
  port.link.data_lanes = value.maybe<std::uint8_t>("operational_vls");
  read_readings(value, port);
  if (const auto earlier = value.find("earlier_counters")) port.earlier_counters = read_counters(*earlier);
  return port;
}

/// All but its links.
Node read_snapshot_node(const json::Value& value) {
  Node node{.id = value.identity(),
            .kind = value["kind"].as<NodeKind>(),
            .system_guid = value.maybe<Guid>("system_guid"),
            .vendor_id = value.maybe<std::uint32_t>("vendor_id"),
            .device_id = value.maybe<std::uint16_t>("device_id"),
            .revision = value.maybe<std::uint32_t>("revision"),
            .port_count = value.maybe<PortNumber>("port_count"),
            .description = value.maybe<std::string>("description"),
            .managed = value.maybe<bool>("managed")};
  if (auto name = value.maybe<std::string>("name"); name != node.description) node.mapped_name = std::move(name);
  read_readings(value, node);
  const std::vector<json::Value> ports = value["ports"].items();
  node.ports.reserve(std::min<std::size_t>(ports.size(), 254));
  for (const json::Value& item : ports) {
    Port port = read_snapshot_port(item);
    if (node.find_port(port.number) != nullptr) item.reject("repeats a port number");
    node.ensure_port(port.number) = std::move(port);
  }
  return node;
}

enum class PortZero : bool { refused, allowed };

PortRef resolve(const Fabric& fabric, const json::Value& reference, PortZero port_zero) {
  const auto index = fabric.find(reference.identity());
  if (!index) reference.reject("names a node that the snapshot does not hold");
  const PortRef ref{*index, reference["port"].as<PortNumber>()};
  const bool is_switch_itself = ref.port == 0 && port_zero == PortZero::allowed && fabric.node(ref).is_switch();
  if (!is_switch_itself && fabric.node(ref).find_port(ref.port) == nullptr) {
    reference.reject("names a port that the snapshot does not hold");
  }
  return ref;
}

void read_links(Fabric& fabric, const std::vector<json::Value>& nodes) {
  for (const json::Value& node : nodes) {
    const NodeIndex index = *fabric.find(node.identity());
    for (const json::Value& port : node["ports"].items()) {
      const auto peer = port.find("peer");
      if (!peer) continue;
      const PortRef here{index, port["number"].as<PortNumber>()};
      const PortRef there = resolve(fabric, *peer, PortZero::refused);
      if (fabric.port(here).peer.value_or(there) != there || fabric.port(there).peer.value_or(here) != here) {
        peer->reject("contradicts another port's peer");
      }
      fabric.connect(here, there);
    }
  }
}

}  // namespace

Fabric read_snapshot_members(const json::Value& object) {
  Fabric fabric{.source = object["source"].as<Provenance>(), .taken_at = object.maybe<WallTime>("taken_at")};
  const std::vector<json::Value> nodes = object["nodes"].items();
  const auto check_limit = [&](std::size_t count, std::size_t most, std::string_view what) {
    if (count > most) object["nodes"].reject(fmt::format("is past the limit of {} {}", with_commas(most), what));
  };
  check_limit(nodes.size(), kMostSavedNodes, "nodes");
  const auto has_table = [](const json::Value& node) { return node.find("routes").has_value(); };
  check_limit(std::ranges::count_if(nodes, has_table), kMostSavedTables, "forwarding tables");
  for (std::size_t ports = 0; const json::Value& node : nodes) {
    ports += fabric.nodes.emplace_back(read_snapshot_node(node)).ports.size();
    check_limit(ports, kMostSavedPorts, "ports");
  }
  sort_fabric(fabric);
  if (const auto twin = std::ranges::adjacent_find(fabric.nodes, {}, &Node::id); twin != fabric.nodes.end()) {
    object["nodes"].reject("holds " + to_string(twin->id) + " twice");
  }
  read_links(fabric, nodes);
  fabric.service_levels = read_service_levels(object);

  if (const auto origin = object.find("origin")) fabric.origin = resolve(fabric, *origin, PortZero::allowed);
  for (const json::Value& gap : object["gaps"].items()) {
    fabric.gaps.push_back({gap.find("guid") ? std::optional(resolve(fabric, gap, PortZero::allowed)) : std::nullopt,
                           gap["cause"].as<Cause>(), gap.maybe<std::string>("detail").value_or("")});
  }
  if (object.find("subnet_managers")) fabric.managers.emplace();
  for (const json::Value& manager : object.items_of("subnet_managers")) {
    fabric.managers->push_back({resolve(fabric, manager, PortZero::allowed), manager.maybe<ManagerState>("state"),
                                manager.maybe<std::uint8_t>("priority"),
                                manager.maybe<std::uint32_t>("activity_count")});
  }
  if (object.maybe<bool>("complete") == false && fabric.is_complete()) {
    fabric.gaps.push_back({std::nullopt, Cause::not_in_file, "the snapshot says that it is partial, but not where"});
  }
  return fabric;
}

Fabric read_snapshot(const json::Document& document) {
  return read_snapshot_members(document.root_of("snapshot", kSnapshotVersion));
}

}  // namespace fabric_inspect::saved
