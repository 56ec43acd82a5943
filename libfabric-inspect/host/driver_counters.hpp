// The counters that a driver keeps of the transport above the link, in sysfs's hw_counters.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/clock.hpp"
#include "host/adapters.hpp"
#include "model/gauges.hpp"

namespace fabric_inspect::host {

struct DriverCounter {
  enum class Harm : std::uint8_t {
    none,    // it is how the transport is meant to work
    delay,   // packets are sent again
    failure  // a connection or a request has failed
  };

  Gauge gauge;
  Harm harm;
  std::string_view other_names;  // those of rxe and bnxt_re; the gauge has mlx5's
  std::string_view meaning;
  std::string_view advice;  // what to do when it rises
};
std::span<const DriverCounter> driver_counters();

/// Not asked where the port has none of them.
Reading<Gauges> read_driver_counters(const LocalPort& port, const Clock& clock);

/// Nothing where a reading lacks it. One that is lower has wrapped or was reset, and rose by at least what it holds.
std::optional<std::uint64_t> rise_of(const Reading<Gauges>& before, const Reading<Gauges>& after, Gauge counter);

}  // namespace fabric_inspect::host
