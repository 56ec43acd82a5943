#include <cmath>

#include "host/driver_counters.hpp"
#include "monitor/frame.hpp"
#include "saved/snapshot.hpp"

namespace fabric_inspect::monitor {
namespace {

std::optional<std::int64_t> whole(std::optional<float> rate) {
  return rate ? std::optional<std::int64_t>(std::llround(*rate)) : std::nullopt;
}

/// Those that rose, of a port that has any.
void write_driver_counters(json::Writer& json, const Frame& frame, PortKey port) {
  const Reading<Gauges>& now = frame.sweep->slow[port].gauges[ReadingKind::driver];
  if (!now || !frame.before) return;
  json.object("driver_counters", [&] {
    for (const GaugeInfo& row : gauges_of(ReadingKind::driver)) {
      const auto rise = host::rise_of(frame.before->slow[port].gauges[ReadingKind::driver], now, row.gauge);
      if (rise > 0U) json.member(row.key, rise);
    }
  });
}

void write_frame_port(json::Writer& json, const Frame& frame, Slot slot) {
  const Topology& topology = frame.topology();
  const Sample& sample = frame.sweep->samples[slot];
  const traffic::PortLoad load = frame.loads[slot];
  saved::write_port_reference(json, topology.fabric, topology.ports[slot]);
  json.member("name", topology.node(slot).name());
  json.member("tx_bytes_per_second", whole(load.tx_bytes_per_second));
  json.member("rx_bytes_per_second", whole(load.rx_bytes_per_second));
  json.member("xmit_wait_ticks_per_second", whole(load.wait_ticks_per_second));
  json.member("stalled_share",
              load.stalled_share ? std::optional(std::round(*load.stalled_share * 1e4) / 1e4) : std::nullopt);
  json.object("errors", [&] {
    for (const Frame::Rise& rise : frame.rises_at(slot)) json.member(info(rise.counter).key, rise.by);
  });
  if (topology.fabric.source == Provenance::sysfs) write_driver_counters(json, frame, topology.key(slot));
  json.array("saturated", [&] {
    for (const Counter counter : kCounters) {
      if (sample.values.is_saturated(counter)) json.value(info(counter).key);
    }
  });
  json.member("stale", frame.sweep->is_stale(slot));
  if (!sample.refused.empty()) json.values("refused", sample.refused.list());
  if (sample.missing) json.member("cause", sample.missing);
}

void write_frame_event(json::Writer& json, const Event& event) {
  json.member("kind", event.kind);
  event.at ? json.identity(event.at->node) : json.member("guid", std::nullopt);
  json.member("port", event.at ? std::optional(event.at->port) : std::nullopt);
  json.member("detail", event.text);
}

}  // namespace

void write_frame(std::ostream& out, const Frame& frame) {
  const Topology& topology = frame.topology();
  json::Writer json(out, json::Writer::Layout::one_line);
  json.object([&] {
    json.member("schema", "fabric-inspect/frame/1");
    json.member("time", frame.sweep->time);
    json.member("source", topology.fabric.source);
    json.member("sweep_seconds", frame.sweep->seconds);
    json.member("complete", frame.sweep->is_complete());
    json.member("outage", frame.sweep->outage);
    saved::write_gaps(json, topology.fabric);
    json.objects("events", frame.events, [&](const Event& event) { write_frame_event(json, event); });
    json.array("ports", [&] {
      for (Slot slot = 0; slot < topology.size(); ++slot) {
        const bool is_listed =
            topology.has_link(slot) || !topology.node(slot).is_switch() || !frame.rises_at(slot).empty();
        if (is_listed) json.object([&] { write_frame_port(json, frame, slot); });
      }
    });
  });
}

}  // namespace fabric_inspect::monitor
