#include "metrics/counter_series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect::metrics {
namespace {

/// `name` is in lower case.
bool goes_by(const CounterSeries& series, std::string_view name) {
  if (name == "all" || name == word(series.group)) return true;
  if (name == "default") return series.group != CounterGroup::details;
  if (name == lower_case(series.field_name())) return true;
  if (const Counter* counter = std::get_if<Counter>(&series.source); counter && name == info(*counter).key) return true;
  for (const std::string_view prefix : {"infiniband_switch_port_", "infiniband_hca_port_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name == series.name || name == fmt::format("{}_total", series.name);
}

InputError no_such_choice(const std::string& problem) {
  return InputError(problem, fmt::format("give names such as symbol_error, or {}, default, all or none",
                                         join({kWords<CounterGroup>.begin(), kWords<CounterGroup>.end()})));
}

}  // namespace

std::string_view CounterSeries::field_name() const {
  const Counter* counter = std::get_if<Counter>(&source);
  return counter != nullptr ? info(*counter).name : info(std::get<Gauge>(source)).name;
}

std::string CounterSeries::help() const {
  const std::string_view meaning = group == CounterGroup::data      ? "data, in bytes"
                                   : group == CounterGroup::details ? "one cause of errors in receiving"
                                                                    : info(std::get<Counter>(source)).meaning;
  return fmt::format("{}: {}.", field_name(), meaning);
}

std::optional<CounterSeries::Value> CounterSeries::in(const CounterValues& counters,
                                                      const Gauges* error_details) const {
  if (const Counter* counter = std::get_if<Counter>(&source)) {
    const std::optional<std::uint64_t> value = counters[*counter];
    return value ? std::optional(Value{*value, counters.is_saturated(*counter)}) : std::nullopt;
  }
  const Gauge gauge = std::get<Gauge>(source);
  const std::optional<double> value = error_details != nullptr ? error_details->number(gauge) : std::nullopt;
  return value ? std::optional(Value{static_cast<std::uint64_t>(*value), value == info(gauge).maximum}) : std::nullopt;
}

std::span<const CounterSeries> counter_series() {
  using enum Counter;
  using enum CounterGroup;
  // Dashboards depend on these spellings.
  static constexpr auto kSeries = std::to_array<CounterSeries>({
      {tx_data, data, "transmit_data_bytes"},
      {rx_data, data, "receive_data_bytes"},
      {tx_packets, packets, "transmit_packets"},
      {rx_packets, packets, "receive_packets"},
      {tx_unicast_packets, casts, "unicast_transmit_packets"},
      {rx_unicast_packets, casts, "unicast_receive_packets"},
      {tx_multicast_packets, casts, "multicast_transmit_packets"},
      {rx_multicast_packets, casts, "multicast_receive_packets"},
      {symbol_errors, errors, "symbol_error"},
      {link_error_recoveries, errors, "link_error_recovery"},
      {link_downed, errors, "link_downed"},
      {rcv_errors, errors, "receive_errors"},
      {rcv_remote_physical_errors, errors, "receive_remote_physical_errors"},
      {rcv_switch_relay_errors, errors, "receive_switch_relay_errors"},
      {xmit_discards, errors, "transmit_discards"},
      {xmit_constraint_errors, errors, "transmit_constraint_errors"},
      {rcv_constraint_errors, errors, "receive_constraint_errors"},
      {local_link_integrity_errors, errors, "local_link_integrity_errors"},
      {excessive_buffer_overruns, errors, "excessive_buffer_overrun_errors"},
      {vl15_dropped, errors, "vl15_dropped"},
      {qp1_dropped, errors, "qp1_dropped"},
      {xmit_wait, wait, "transmit_wait"},
      {fec_corrected_blocks, fec, "fec_corrected_blocks"},
      {fec_uncorrectable_blocks, fec, "fec_uncorrectable_blocks"},
  });
  static_assert(kSeries.size() == kCounterCount);
  static const std::vector<CounterSeries> all = [] {
    std::vector<CounterSeries> series(kSeries.begin(), kSeries.end());
    for (const GaugeInfo& row : gauges_of(ReadingKind::error_details)) {
      std::string_view name = row.metric;
      name.remove_prefix(std::string_view("port_").size());
      name.remove_suffix(std::string_view("_total").size());
      series.push_back({row.gauge, details, name});
    }
    return series;
  }();
  return all;
}

CounterChoice parse_counter_choice(std::string_view list) {
  const std::string lower = lower_case(list);
  const std::vector<std::string_view> names = split(lower, ", \t\r\n");
  if (names.empty()) throw no_such_choice("no counter is named");
  for (const std::string_view name : names) {
    if (name != "none" && std::ranges::none_of(counter_series(), [&](auto series) { return goes_by(series, name); })) {
      throw no_such_choice(fmt::format("there is no counter '{}'", fit_width(printable(name), 60)));
    }
  }
  CounterChoice choice;
  for (const CounterSeries& series : counter_series()) {
    if (std::ranges::any_of(names, [&](auto name) { return goes_by(series, name); })) choice.push_back(series);
  }
  return choice;
}

ReadingKinds slow_readings_of(const CounterChoice& choice) {
  // The checks judge FEC's counters, served or not.
  ReadingKinds kinds{ReadingKind::fec};
  if (has_group(choice, CounterGroup::details)) kinds.add(ReadingKind::error_details);
  return kinds;
}

bool has_group(const CounterChoice& choice, CounterGroup group) {
  return std::ranges::count(choice, group, &CounterSeries::group) > 0;
}

}  // namespace fabric_inspect::metrics
