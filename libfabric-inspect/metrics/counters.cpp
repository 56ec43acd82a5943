#include <fmt/format.h>

#include <limits>

#include "metrics/families.hpp"

namespace fabric_inspect::metrics {
namespace {

struct ReadPort {
  const Labels& labels;
  CounterValues values;
  bool has_recent_fec;
  const Gauges* error_details;

  std::optional<CounterSeries::Value> reading(const CounterSeries& series) const {
    return series.group != CounterGroup::fec || has_recent_fec ? series.in(values, error_details) : std::nullopt;
  }
};

std::vector<ReadPort> read_ports(const monitor::Sweep& sweep, const std::vector<DevicePort>& served,
                                 const Style& style) {
  const monitor::SweepObservation now(sweep);
  const bool wants_details = has_group(style.counters, CounterGroup::details);
  std::vector<ReadPort> ports;
  ports.reserve(served.size());
  for (const auto& [slot, labels] : served) {
    const monitor::Sample& sample = sweep.samples[slot];
    if (sample.missing || !sweep.topology->port(slot).peer) continue;
    const Gauges* details =
        wants_details ? now.gauges(sweep.topology->ports[slot])[ReadingKind::error_details].get() : nullptr;
    if (details != nullptr && !style.is_recent(ReadingKind::error_details, details->read_at, sweep)) details = nullptr;
    ports.push_back({labels, sample.values,
                     style.is_recent(ReadingKind::fec, sample.time_of(Counter::fec_corrected_blocks), sweep), details});
  }
  return ports;
}

void write_values(Exposition& out, const CounterSeries& series, const std::vector<ReadPort>& ports) {
  const std::uint64_t unit = series.group == CounterGroup::data ? kBytesPerDataUnit : 1;
  const std::uint64_t most_that_fits = std::numeric_limits<std::uint64_t>::max() / unit;
  for (const ReadPort& port : ports) {
    const auto reading = port.reading(series);
    if (!reading) continue;
    if (reading->value <= most_that_fits) {
      out.count(port.labels, reading->value * unit);
    } else {
      out.measure(port.labels, static_cast<double>(reading->value) * static_cast<double>(unit));
    }
  }
}

}  // namespace

void write_counters(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style) {
  for (const DeviceKind kind : values_of<DeviceKind>()) {
    const std::vector<ReadPort> ports = read_ports(sweep, devices.ports_of(kind), style);
    for (const CounterSeries& series : style.counters) {
      out.counter(metric_name(kind, fmt::format("port_{}_total", series.name)), series.help());
      write_values(out, series, ports);
    }
    out.gauge(metric_name(kind, "port_counter_saturated"),
              "1 for a counter that is stuck at its maximum, so that its rate is unknown.");
    for (const ReadPort& port : ports) {
      for (const CounterSeries& series : style.counters) {
        const auto reading = port.reading(series);
        if (reading && reading->is_saturated)
          out.flag(port.labels.with("counter", fmt::format("{}_total", series.name)));
      }
    }
  }
}

}  // namespace fabric_inspect::metrics
