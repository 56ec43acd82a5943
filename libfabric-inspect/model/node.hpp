#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/freezable_vector.hpp"
#include "model/cause.hpp"
#include "model/devices.hpp"
#include "model/firmware.hpp"
#include "model/port.hpp"
#include "model/routes.hpp"
#include "model/switch_tables.hpp"

namespace fabric_inspect {

/// `aggregation` is a SHARP engine inside a switch: it looks like an adapter, and has no host, cable or firmware.
enum class NodeKind : std::uint8_t { switch_, adapter, router, aggregation };
constexpr auto words_of(NodeKind) { return words("switch", "adapter", "router", "aggregation"); }

struct Node {
  NodeId id;
  NodeKind kind = NodeKind::adapter;
  std::optional<Guid> system_guid;
  std::optional<std::uint32_t> vendor_id;
  std::optional<std::uint16_t> device_id;
  std::optional<std::uint32_t> revision;
  std::optional<PortNumber> port_count;
  std::uint16_t partition_slots = 0;                 // in each port's P_Key table; only a walk knows it
  std::optional<std::string> description;            // what the device says, made printable
  Interned<std::optional<std::string>> mapped_name;  // from a name map
  std::optional<bool> managed;                       // of a switch: whether it runs its own operating system
  Reading<Firmware> firmware;
  Reading<ForwardingTable> routes;
  Reading<MulticastTable> multicast{};
  Reading<AdaptiveRouting> adaptive_routing{};
  Reading<LaneTables> lane_tables{};  // only those that decide whether a cycle of routes is a credit loop
  GaugeReadings gauges;

  /// By number. A switch has all but port 0; an adapter has those that lie in this subnet.
  FreezableVector<Port> ports;

  bool is_switch() const { return kind == NodeKind::switch_; }

  /// An aggregation node, or the router that a switch chip carries. Neither has a host, a cable or firmware of its own.
  bool is_inside_a_switch() const {
    return kind == NodeKind::aggregation || (kind == NodeKind::router && device_id == kSwitchRouterDevice);
  }
  const Port* find_port(PortNumber number) const {
    // A switch's ports have no holes.
    const std::vector<Port>& all = ports.items();
    if (number >= 1 && number <= all.size() && all[number - 1].number == number) return &all[number - 1];
    return search_port(number);
  }
  Port* find_port(PortNumber number) {
    ports.edit();
    return const_cast<Port*>(std::as_const(*this).find_port(number));
  }
  /// The port of that number, added in its place if it is new.
  Port& ensure_port(PortNumber number);

  /// The mapped name, else the description.
  const std::optional<std::string>& name() const { return *mapped_name ? *mapped_name : description; }
  /// What to call it in a table or a sentence: its name without outer blanks, else its GUID.
  std::string label() const;
  /// The first word of an adapter's name, unless that is a factory text or "localhost".
  std::optional<std::string_view> host() const;
  std::optional<std::string> model() const;
  /// A switch's LID, or that of an adapter's first port that has one.
  std::optional<Lid> lid() const;

 private:
  const Port* search_port(PortNumber number) const;
};

/// Whether a description is one that every unnamed device of a model shares.
bool is_factory_description(std::string_view description);

/// What a node that calls itself a channel adapter really is.
NodeKind adapter_kind(std::optional<std::uint16_t> device_id, std::string_view description);

}  // namespace fabric_inspect
