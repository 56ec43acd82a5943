#include "saved/snapshot_readings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "saved/snapshot_routing.hpp"
#include "saved/snapshot_values.hpp"

namespace fabric_inspect::saved {

namespace {

std::string missing_member(ReadingKind kind) { return fmt::format("{}_missing", word(kind)); }

template <class T>
void write_reading(json::Writer& json, ReadingKind kind, const Reading<T>& reading, auto write_value) {
  if (reading) {
    json.key(word(kind));
    write_value(json, *reading);
  }
  if (!reading.missing()) return;
  json.object(missing_member(kind), [&] {
    json.member("cause", reading.missing());
    if (info(kind).of == ReadingInfo::Of::node || reading.why_missing().detail != explain(*reading.missing())) {
      json.member("detail", reading.why_missing().detail);
    }
  });
}

template <class T>
Reading<T> read_reading(const json::Value& object, ReadingKind kind, auto read_value) {
  static const auto missing_members = [] {
    std::array<std::string, kWords<ReadingKind>.size()> names;
    std::ranges::transform(values_of<ReadingKind>(), names.begin(), missing_member);
    return names;
  }();
  const std::optional<json::Value> value = object.find(word(kind));
  const std::optional<json::Value> missing = object.find(missing_members[static_cast<std::size_t>(kind)]);
  if (!missing) return value ? Reading<T>(read_value(*value)) : Reading<T>();
  const auto cause = (*missing)["cause"].as<Cause>();
  if (value) return {read_value(*value), cause};
  return Unknown{cause, missing->maybe<std::string>("detail").value_or("")};
}

void write_gauge_readings(json::Writer& json, const GaugeReadings& readings) {
  for (const auto& each : readings) {
    write_reading(json, each.first, each.second,
                  [&](json::Writer&, const Gauges& gauges) { write_gauges(json, each.first, gauges); });
  }
}

std::vector<ReadingKind> kinds_of_gauges(std::optional<ReadingInfo::Of> of) {
  std::vector<ReadingKind> kinds;
  for (const ReadingKind kind : values_of<ReadingKind>()) {
    if (info(kind).of == of.value_or(info(kind).of) && !gauges_of(kind).empty()) kinds.push_back(kind);
  }
  return kinds;
}

void read_gauge_readings(const json::Value& object, GaugeReadings& readings, const std::vector<ReadingKind>& kinds) {
  for (const ReadingKind kind : kinds) {
    readings.set(
        kind, read_reading<Gauges>(object, kind, [&](const json::Value& value) { return read_gauges(value, kind); }));
  }
}

}  // namespace

void write_readings(json::Writer& json, const Node& node) {
  write_slow_readings(json, node.gauges, node.firmware);
  write_reading(json, ReadingKind::routes, node.routes, write_forwarding_table);
  write_reading(json, ReadingKind::multicast, node.multicast, write_multicast_table);
  write_reading(json, ReadingKind::adaptive_routing, node.adaptive_routing, write_adaptive_routing);
  write_reading(json, ReadingKind::lane_tables, node.lane_tables, write_lane_tables);
}

void write_readings(json::Writer& json, const Port& port) {
  write_reading(json, ReadingKind::partitions, port.extras->partitions, write_partitions);
  write_reading(json, ReadingKind::counters, port.counters, write_counters);
  write_gauge_readings(json, port.gauges);
}

void read_readings(const json::Value& object, Node& node) {
  node.firmware = read_reading<Firmware>(object, ReadingKind::firmware, read_firmware);
  node.routes = read_reading<ForwardingTable>(object, ReadingKind::routes, read_forwarding_table);
  static const std::vector<ReadingKind> kinds = kinds_of_gauges(ReadingInfo::Of::node);
  read_gauge_readings(object, node.gauges, kinds);
  if (!node.is_switch()) return;
  node.multicast = read_reading<MulticastTable>(object, ReadingKind::multicast, read_multicast_table);
  node.adaptive_routing = read_reading<AdaptiveRouting>(object, ReadingKind::adaptive_routing, read_adaptive_routing);
  node.lane_tables = read_reading<LaneTables>(object, ReadingKind::lane_tables, read_lane_tables);
}

void read_readings(const json::Value& object, Port& port) {
  const auto partitions = read_reading<std::vector<PartitionKey>>(object, ReadingKind::partitions, read_partitions);
  if (partitions.was_asked()) port.extras.edit().partitions = partitions;
  port.counters = read_reading<CounterReading>(object, ReadingKind::counters, read_counters);
  static const std::vector<ReadingKind> kinds = kinds_of_gauges(ReadingInfo::Of::port);
  read_gauge_readings(object, port.gauges, kinds);
}

void write_slow_readings(json::Writer& json, const GaugeReadings& gauges, const Reading<Firmware>& firmware) {
  write_reading(json, ReadingKind::firmware, firmware, write_firmware);
  write_gauge_readings(json, gauges);
}

void read_slow_readings(const json::Value& object, GaugeReadings& gauges, Reading<Firmware>& firmware) {
  firmware = read_reading<Firmware>(object, ReadingKind::firmware, read_firmware);
  static const std::vector<ReadingKind> kinds = kinds_of_gauges(std::nullopt);
  read_gauge_readings(object, gauges, kinds);
}

}  // namespace fabric_inspect::saved
