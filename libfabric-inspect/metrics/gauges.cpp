#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "metrics/families.hpp"

namespace fabric_inspect::metrics {

namespace {

struct GaugedPlace {
  const Labels& labels;
  const Gauges& gauges;
};

std::vector<GaugedPlace> places_with(ReadingKind reading, const monitor::Sweep& sweep, const Observation& now,
                                     const Devices& devices, DeviceKind kind, const Style& style) {
  std::vector<GaugedPlace> places;
  const auto add = [&](PortRef place, const Labels& labels) {
    const Reading<Gauges>& gauges = now.gauges(place)[reading];
    if (gauges && style.is_recent(reading, gauges->read_at, sweep)) places.push_back({labels, *gauges});
  };
  if (info(reading).of == ReadingInfo::Of::node) {
    for (const Device& device : devices.of(kind)) add({device.node, 0}, device.labels);
  } else {
    for (const DevicePort& port : devices.ports_of(kind)) add(sweep.topology->ports[port.slot], port.labels);
  }
  return places;
}

std::string_view label_of(const GaugeInfo& row) { return row.label.empty() ? row.key : row.label; }

/// A text is the label of a series that is 1.
void write_gauge(Exposition& out, const GaugeInfo& row, const GaugedPlace& place) {
  const auto item_numbers =
      row.numbered_by ? place.gauges.numbers(*row.numbered_by) : std::vector<std::optional<double>>{};
  // Numbers that do not rise would give two series one name.
  const bool is_numbered = std::ranges::adjacent_find(item_numbers, std::greater_equal{}) == item_numbers.end() &&
                           !item_numbers.empty() && item_numbers.front();
  const auto labels_of = [&](std::size_t item, std::size_t items) {
    if (!row.is_list()) return place.labels;
    return place.labels.with(row.item, is_numbered && items == item_numbers.size()
                                           ? fmt::format("{}", *item_numbers[item])
                                           : std::to_string(item));
  };
  const std::vector<std::string_view> texts = place.gauges.texts(row.gauge);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (!texts[i].empty()) out.flag(labels_of(i, texts.size()).add(label_of(row), texts[i]));
  }
  const std::vector<std::optional<double>> numbers = place.gauges.numbers(row.gauge);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i]) out.measure(labels_of(i, numbers.size()), *numbers[i] * row.metric_scale);
  }
}

/// Texts that share a metric are the labels of one series.
void write_texts(Exposition& out, std::span<const GaugeInfo> rows, const GaugedPlace& place) {
  if (std::ranges::none_of(rows, [&](const GaugeInfo& row) { return place.gauges.text(row.gauge).has_value(); }))
    return;
  Labels labels = place.labels;
  for (const GaugeInfo& row : rows) labels.add(label_of(row), place.gauges.text(row.gauge).value_or(""));
  out.flag(labels);
}

void write_family(Exposition& out, DeviceKind kind, std::span<const GaugeInfo> rows,
                  std::span<const GaugedPlace> places) {
  std::vector<std::string> names;
  for (const GaugeInfo& row : rows) names.emplace_back(row.name);
  // A scaled value is in the unit of the metric's name, not in that of the gauge's.
  if (rows.front().metric_scale != 1)
    names = {names.front().substr(0, names.front().find(',')) + ", in the unit of this name"};
  const std::string name = metric_name(kind, rows.front().metric), help = join(names, "; ") + ".";
  name.ends_with("_total") ? out.counter(name, help) : out.gauge(name, help);
  for (const GaugedPlace& place : places)
    rows.size() == 1 ? write_gauge(out, rows.front(), place) : write_texts(out, rows, place);
}

}  // namespace

void write_gauges(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style) {
  const monitor::SweepObservation now(sweep);
  for (const ReadingKind reading : values_of<ReadingKind>()) {
    const auto is_served = [](const GaugeInfo& row) { return !row.metric.empty(); };
    if (reading == ReadingKind::error_details || std::ranges::none_of(gauges_of(reading), is_served)) continue;
    for (const DeviceKind kind : values_of<DeviceKind>()) {
      const std::vector<GaugedPlace> places = places_with(reading, sweep, now, devices, kind, style);
      for (std::span<const GaugeInfo> rest = gauges_of(reading); !rest.empty();) {
        const auto end =
            std::ranges::find_if(rest, [&](const GaugeInfo& row) { return row.metric != rest.front().metric; });
        if (is_served(rest.front())) write_family(out, kind, {rest.begin(), end}, places);
        rest = {end, rest.end()};
      }
    }
  }
}

}  // namespace fabric_inspect::metrics
