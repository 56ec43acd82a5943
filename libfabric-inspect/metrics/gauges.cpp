#include <fmt/format.h>

#include <algorithm>

#include "metrics/families.hpp"

namespace fabric_inspect::metrics {

namespace {

struct GaugedPlace {
  const Labels& labels;
  const Gauges& gauges;
};

std::vector<GaugedPlace> places_with(ReadingKind reading, const monitor::Sweep& sweep, const Observation& now,
                                     const std::vector<Device>& devices, const Style& style) {
  std::vector<GaugedPlace> places;
  const auto add = [&](PortRef place, const Labels& labels) {
    const Reading<Gauges>& gauges = now.gauges(place)[reading];
    if (gauges && style.is_recent(reading, gauges->read_at, sweep)) places.push_back({labels, *gauges});
  };
  for (const Device& device : devices) {
    if (info(reading).of == ReadingInfo::Of::node) {
      add({device.node, 0}, device.labels);
      continue;
    }
    for (const DevicePort& port : device.ports) add(sweep.topology->ports[port.slot], port.labels);
  }
  return places;
}

/// A text is the label of a series that is 1.
void write_gauge(Exposition& out, const GaugeInfo& row, const GaugedPlace& place) {
  std::size_t item = 0;
  const auto next_labels = [&] {
    return row.is_list() ? place.labels.with(row.item, std::to_string(item++)) : place.labels;
  };
  for (const std::string_view text : place.gauges.texts(row.gauge)) out.flag(next_labels().add(row.key, text));
  for (const std::optional<double> number : place.gauges.numbers(row.gauge)) {
    const Labels labels = next_labels();
    if (number) out.measure(labels, *number);
  }
}

}  // namespace

void write_gauges(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style) {
  const monitor::SweepObservation now(sweep);
  for (const ReadingKind reading : values_of<ReadingKind>()) {
    const auto is_served = [](const GaugeInfo& row) { return !row.metric.empty(); };
    if (reading == ReadingKind::error_details || std::ranges::none_of(gauges_of(reading), is_served)) continue;
    for (const DeviceKind kind : values_of<DeviceKind>()) {
      const std::vector<GaugedPlace> places = places_with(reading, sweep, now, devices.of(kind), style);
      for (const GaugeInfo& row : gauges_of(reading)) {
        if (!is_served(row)) continue;
        const std::string name = metric_name(kind, row.metric), help = fmt::format("{}.", row.name);
        row.metric.ends_with("_total") ? out.counter(name, help) : out.gauge(name, help);
        for (const GaugedPlace& place : places) write_gauge(out, row, place);
      }
    }
  }
}

}  // namespace fabric_inspect::metrics
