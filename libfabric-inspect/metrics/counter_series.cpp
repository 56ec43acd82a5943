#include "metrics/counter_series.hpp"

#include <fmt/core.h>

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
  return counter != nullptr ? info(*counter).name : std::get<ErrorDetail>(source).name;
}

std::string CounterSeries::help() const {
  const std::string_view meaning = group == CounterGroup::data      ? "data, in bytes"
                                   : group == CounterGroup::details ? "one cause of errors in receiving"
                                                                    : info(std::get<Counter>(source)).meaning;
  return fmt::format("{}: {}.", field_name(), meaning);
}

std::optional<CounterSeries::Reading> CounterSeries::in(const monitor::Sample& sample) const {
  if (const Counter* counter = std::get_if<Counter>(&source)) {
    const std::optional<std::uint64_t> value = sample.values[*counter];
    return value ? std::optional(Reading{*value, sample.values.is_saturated(*counter)}) : std::nullopt;
  }
  if (!sample.error_details) return std::nullopt;
  const std::uint16_t value = (*sample.error_details)[std::get<ErrorDetail>(source).index];
  return Reading{value, value == UINT16_MAX};
}

std::span<const CounterSeries> counter_series() {
  using enum Counter;
  using enum CounterGroup;
  // Dashboards depend on these spellings, "dli" included.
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
      {ErrorDetail{0, "PortLocalPhysicalErrors"}, details, "local_physical_errors"},
      {ErrorDetail{1, "PortMalformedPktErrors"}, details, "malformed_packet_errors"},
      {ErrorDetail{2, "PortBufferOverrunErrors"}, details, "buffer_overrun_errors"},
      {ErrorDetail{3, "PortDLIDMappingErrors"}, details, "dli_mapping_errors"},
      {ErrorDetail{4, "PortVLMappingErrors"}, details, "vl_mapping_errors"},
      {ErrorDetail{5, "PortLoopingErrors"}, details, "looping_errors"},
  });
  static_assert(kSeries.size() == kCounterCount + std::tuple_size_v<ErrorDetails>);
  return kSeries;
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

bool has_group(const CounterChoice& choice, CounterGroup group) {
  return std::ranges::count(choice, group, &CounterSeries::group) > 0;
}

}  // namespace fabric_inspect::metrics
