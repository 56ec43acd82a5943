#include "model/observation.hpp"

namespace fabric_inspect {

namespace {

Observation::State state_of(const auto& reading) { return {static_cast<bool>(reading), reading.missing()}; }

void for_each_place(const Fabric& fabric, ReadingKind kind, auto visit) {
  const bool is_of_nodes = info(kind).of == ReadingInfo::Of::node;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (is_of_nodes) {
      if (!visit(PortRef{index, 0})) return;
      continue;
    }
    for (const Port& port : fabric.nodes[index].ports) {
      if (!visit(PortRef{index, port.number})) return;
    }
  }
}

}  // namespace

std::optional<CounterReading> Observation::counters(PortRef port) const {
  const Reading<CounterReading>& reading = fabric.port(port).counters;
  return reading ? std::optional(*reading) : std::nullopt;
}

std::optional<WallTime> Observation::counters_read_at(PortRef port) const {
  const Reading<CounterReading>& reading = fabric.port(port).counters;
  return reading ? std::optional(reading->read_at) : std::nullopt;
}

std::optional<Duration> Observation::uptime(NodeIndex node) const {
  const Reading<Firmware>& running = firmware(node);
  if (!running || running->uptime_seconds.value_or(0) == 0) return std::nullopt;
  return std::chrono::seconds(*running->uptime_seconds);
}

const GaugeReadings& Observation::gauges(PortRef place) const {
  return place.port == 0 ? fabric.node(place).gauges : fabric.port(place).gauges;
}

ReadingKinds Observation::asked() const {
  ReadingKinds kinds;
  const auto add = [&](ReadingKind kind, const auto& reading) {
    if (reading.was_asked()) kinds.add(kind);
  };
  for (const Node& node : fabric.nodes) {
    add(ReadingKind::firmware, node.firmware);
    add(ReadingKind::routes, node.routes);
    add(ReadingKind::multicast, node.multicast);
    add(ReadingKind::adaptive_routing, node.adaptive_routing);
    add(ReadingKind::lane_tables, node.lane_tables);
    kinds.add(node.gauges.kinds());
    for (const Port& port : node.ports) {
      add(ReadingKind::counters, port.counters);
      add(ReadingKind::partitions, port.extras->partitions);
      kinds.add(port.gauges.kinds());
    }
  }
  return kinds;
}

Observation::State Observation::state(ReadingKind kind, PortRef place) const {
  switch (kind) {
    case ReadingKind::counters: return {counters_read_at(place).has_value(), counters_missing(place)};
    case ReadingKind::firmware: return state_of(firmware(place.node));
    case ReadingKind::routes: return state_of(fabric.node(place).routes);
    case ReadingKind::multicast: return state_of(fabric.node(place).multicast);
    case ReadingKind::adaptive_routing: return state_of(fabric.node(place).adaptive_routing);
    case ReadingKind::lane_tables: return state_of(fabric.node(place).lane_tables);
    case ReadingKind::partitions: return state_of(fabric.port(place).extras->partitions);
    default: return state_of(gauges(place)[kind]);
  }
}

ReadingKinds Observation::held() const {
  ReadingKinds kinds;
  for (const ReadingKind kind : asked().list()) {
    for_each_place(fabric, kind, [&](PortRef place) {
      if (state(kind, place).has_value) kinds.add(kind);
      return !kinds.has(kind);
    });
  }
  return kinds;
}

bool Observation::is_lack(ReadingKind kind, PortRef place, std::optional<Cause> missing) const {
  if (!missing || info(kind).lack == ReadingInfo::Lack::never) return false;
  return fabric_inspect::is_lack(missing) || (info(kind).lack == ReadingInfo::Lack::always && fabric.has_cable(place));
}

void Observation::for_each_lack(const std::function<void(ReadingKind, PortRef, Cause)>& visit) const {
  for (const ReadingKind kind : asked().list()) {
    if (info(kind).lack == ReadingInfo::Lack::never) continue;
    for_each_place(fabric, kind, [&](PortRef place) {
      const std::optional<Cause> missing =
          kind == ReadingKind::counters ? counters_missing(place) : state(kind, place).missing;
      if (is_lack(kind, place, missing)) visit(kind, place, *missing);
      return true;
    });
  }
}

}  // namespace fabric_inspect
