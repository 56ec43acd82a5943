#include "saved/snapshot_nodes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/choices.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "saved/limits.hpp"
#include "saved/snapshot_readings.hpp"
#include "saved/snapshot_values.hpp"

namespace fabric_inspect::saved {
namespace {

std::optional<Lid> read_lid(const json::Value& object, std::string_view name) {
  return assigned_lid(object.maybe<std::uint16_t>(name).value_or(0));
}

template <Worded Choice>
Choices<Choice> read_choices(const json::Value& object, std::string_view name) {
  Choices<Choice> choices;
  std::size_t next = 0;  // they are written in order
  const auto add = [&](json::Value item) {
    const bool is_next = next < kWords<Choice>.size() && item.bytes() == kWords<Choice>[next];
    const Choice choice = is_next ? static_cast<Choice>(next) : item.as<Choice>();
    choices.add(choice);
    next = static_cast<std::size_t>(choice) + 1;
  };
  if (const auto list = object.find(name)) list->for_each_item(add);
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
  const auto word_of = [&](std::string_view name) {
    const auto member = port.find(name);
    return member ? member->bytes() : std::string_view{};
  };
  const auto state = port.maybe<PortState>("state");
  const auto physical_state = port.maybe<PhysicalState>("physical_state");
  const std::string_view width = word_of("width"), speed = word_of("speed");
  LinkEnd link{.state = state,
               .physical_state = physical_state,
               .width = from_word<Width>(width),
               .speed = from_word<Speed>(speed),
               .mtu = port.maybe<std::uint16_t>("mtu"),
               .mtu_supported = port.maybe<std::uint16_t>("mtu_supported"),
               .widths_enabled = read_choices<Width>(port, "widths_enabled"),
               .widths_supported = read_choices<Width>(port, "widths_supported"),
               .speeds_enabled = read_choices<Speed>(port, "speeds_enabled"),
               .speeds_supported = read_choices<Speed>(port, "speeds_supported"),
               .is_ethernet = port.maybe<bool>("ethernet").value_or(false),
               .data_lanes = port.maybe<std::uint8_t>("operational_vls")};
  // A later release may know widths and speeds that this one does not.
  if ((!width.empty() && !link.width) || (!speed.empty() && !link.speed)) {
    link.written_rate = WrittenRate(printable(width) + printable(speed));
  } else if (const auto written = port.maybe<std::string>("rate_as_written")) {
    link.written_rate = WrittenRate(*written);
  }
  return link;
}

Port read_snapshot_port(const json::Value& value) {
  Port port{.number = value["number"].as<PortNumber>(), .address = read_address(value), .link = read_link_end(value)};
  if (port.number == 0 || port.number == 255) value["number"].reject("is not a port number from 1 to 254");
  if (auto label = value.maybe<std::string>("label")) port.extras.edit().label = std::move(*label);
  read_readings(value, port);
  if (const auto earlier = value.find("earlier_counters"))
    port.extras.edit().earlier_counters = read_counters(*earlier);
  return port;
}

void check_node_limit(const json::Value& array, std::size_t count, std::size_t most, std::string_view what) {
  if (count > most) array.reject(fmt::format("is past the limit of {} {}", with_commas(most), what));
}

}  // namespace

json::StreamedArray SnapshotNodes::stream(std::vector<std::string_view> path) {
  // A short line can stand for a table of 48 KiB. More than real fabrics have wait until they have all been counted.
  constexpr std::size_t most_tables_at_once = 4096;
  const auto take = [this](const json::Document& part) {
    try {
      count(part.root());
      if (first_fault_ || node_count_ > kMostSavedNodes || table_count_ > kMostSavedTables) return;
      table_count_ > most_tables_at_once ? put_off_.push_back(part) : decode(part.root());
    } catch (const InputError&) {
      if (!first_fault_) first_fault_ = std::current_exception();
    }
  };
  return {std::move(path), take};
}

void SnapshotNodes::move_to(Fabric& fabric, const json::Value& array) && {
  count(array);
  check_node_limit(array, node_count_, kMostSavedNodes, "nodes");
  check_node_limit(array, table_count_, kMostSavedTables, "forwarding tables");
  if (first_fault_) std::rethrow_exception(first_fault_);
  for (const json::Document& part : put_off_) decode(part.root());
  decode(array);

  std::vector<NodeId> ids_by_item(nodes_.size());
  std::ranges::transform(nodes_, ids_by_item.begin(), &Node::id);
  fabric.nodes = std::move(nodes_);
  if (!std::ranges::is_sorted(ids_by_item)) sort_fabric(fabric);
  if (const auto twin = std::ranges::adjacent_find(fabric.nodes, {}, &Node::id); twin != fabric.nodes.end())
    array.reject("holds " + to_string(twin->id) + " twice");
  connect(fabric, ids_by_item, array);
}

void SnapshotNodes::count(const json::Value& items) {
  items.for_each_item([&](json::Value) { ++node_count_; });
  if (node_count_ > kMostSavedNodes) return;
  items.for_each_item([&](json::Value node) { table_count_ += node.find("routes") ? 1 : 0; });
}

void SnapshotNodes::decode(const json::Value& items) {
  items.for_each_item([&](json::Value node) {
    port_count_ += nodes_.emplace_back(read_node(node)).ports.size();
    check_node_limit(items, port_count_, kMostSavedPorts, "ports");
  });
}

Node SnapshotNodes::read_node(const json::Value& value) {
  Node node{.id = value.identity(),
            .kind = value["kind"].as<NodeKind>(),
            .system_guid = value.maybe<Guid>("system_guid"),
            .vendor_id = value.maybe<std::uint32_t>("vendor_id"),
            .device_id = value.maybe<std::uint16_t>("device_id"),
            .revision = value.maybe<std::uint32_t>("revision"),
            .port_count = value.maybe<PortNumber>("port_count"),
            .description = value.maybe<std::string>("description"),
            .managed = value.maybe<bool>("managed")};
  if (auto name = value.maybe<std::string>("name"); name != node.description) node.mapped_name.edit() = std::move(name);
  read_readings(value, node);
  const std::vector<json::Value> ports = value["ports"].items();
  node.ports.reserve(std::min<std::size_t>(ports.size(), 254));
  for (const json::Value& item : ports) {
    Port port = read_snapshot_port(item);
    if (std::ranges::binary_search(node.ports, port.number, {}, &Port::number)) item.reject("repeats a port number");
    if (const auto peer = item.find("peer")) {
      peers_.push_back({peer->identity(), (*peer)["port"].as<PortNumber>(), port.number,
                        static_cast<std::uint8_t>(node.ports.size()), static_cast<std::uint32_t>(nodes_.size())});
    }
    node.ports.edit().insert(std::ranges::upper_bound(node.ports, port.number, {}, &Port::number), std::move(port));
  }
  return node;
}

void SnapshotNodes::connect(Fabric& fabric, const std::vector<NodeId>& ids_by_item, const json::Value& array) const {
  // A search among the nodes themselves would miss the cache at each step.
  std::vector<NodeId> ids(fabric.nodes.size());
  std::ranges::transform(fabric.nodes, ids.begin(), &Node::id);
  const auto index_of = [&](NodeId id, NodeIndex likely) {
    return ids[likely] == id ? likely : static_cast<NodeIndex>(std::ranges::lower_bound(ids, id) - ids.begin());
  };
  for (const Peer& peer : peers_) {
    const auto reject = [&](std::string_view problem) {
      array.reject_within(fmt::format("[{}].ports[{}].peer", peer.of_node_item, peer.of_port_item), problem);
    };
    const PortRef here{index_of(ids_by_item[peer.of_node_item], peer.of_node_item), peer.of_port};
    const std::optional<PortRef> known = fabric.port(here).peer;
    const PortRef there{index_of(peer.node, known.value_or(here).node), peer.port};
    if (there.node == ids.size() || ids[there.node] != peer.node) reject(kNamesNoNode);
    if (known == there) continue;
    if (fabric.node(there).find_port(there.port) == nullptr) reject(kNamesNoPort);
    if (known || fabric.port(there).peer) reject("contradicts another port's peer");
    fabric.connect(here, there);
  }
}

}  // namespace fabric_inspect::saved
