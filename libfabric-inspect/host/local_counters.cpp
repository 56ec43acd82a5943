#include "host/local_counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace fabric_inspect::host {

namespace {

void read_counter(const LocalPort& port, Counter counter, CounterValues& into) {
  const CounterInfo& row = info(counter);
  if (row.sysfs_name.empty()) return;
  const auto text = read_attribute(fmt::format("{}/counters/{}", port.path, row.sysfs_name));
  const auto value = parse_number<std::uint64_t>(text.value_or(""));
  if (value && is_count(*value)) into.set_from_field(counter, *value, row.basic_bits != 0 ? row.basic_bits : 64);
}

}  // namespace

Reading<CounterReading> read_local_counters(const LocalPort& port, const Clock& clock) {
  constexpr std::array timed{Counter::tx_data, Counter::rx_data, Counter::xmit_wait};
  constexpr std::chrono::milliseconds longest_read(60);
  constexpr unsigned most_tries = 3;
  CounterReading reading;
  // Rates come from these, so they are read again if the process was paused in between.
  for (unsigned tries = 0; tries < most_tries; ++tries) {
    const Instant start = clock.now();
    for (const Counter counter : timed) read_counter(port, counter, reading.values);
    reading.read_at = clock.time_of(start);
    if (clock.now() - start < longest_read) break;
  }
  for (const Counter counter : kCounters) {
    if (std::ranges::count(timed, counter) == 0) read_counter(port, counter, reading.values);
  }
  if (reading.values.empty()) return Cause::unsupported;
  return reading;
}

}  // namespace fabric_inspect::host
