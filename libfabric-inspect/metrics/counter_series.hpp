// The names under which counters are served, and a user's choice among them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/words.hpp"
#include "monitor/sweep.hpp"

namespace fabric_inspect::metrics {

enum class CounterGroup : std::uint8_t { data, packets, casts, errors, wait, fec, details };
constexpr auto words_of(CounterGroup) { return words("data", "packets", "casts", "errors", "wait", "fec", "details"); }

struct CounterSeries {
  struct Value {
    std::uint64_t value;
    bool is_saturated;
  };

  std::variant<Counter, Gauge> source;
  CounterGroup group;
  std::string_view name;  // between "infiniband_switch_port_" and "_total"

  /// As the specification and perfquery have it.
  std::string_view field_name() const;
  std::string help() const;
  /// As read: data still counts in units of four bytes.
  std::optional<Value> in(const CounterValues& counters, const Gauges* error_details) const;
};

std::span<const CounterSeries> counter_series();

/// In the order of counter_series(), each once.
using CounterChoice = std::vector<CounterSeries>;

/// From such as "data,errors,PortXmitWait": groups, "default", "all", "none", and counters by any of their names.
/// Throws InputError.
CounterChoice parse_counter_choice(std::string_view list);

/// What the slow poller must read for it.
ReadingKinds slow_readings_of(const CounterChoice& choice);

bool has_group(const CounterChoice& choice, CounterGroup group);

}  // namespace fabric_inspect::metrics
