#include "model/counters.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect {

std::optional<Counter> counter_by_key(std::string_view key) {
  for (const Counter counter : kCounters) {
    if (info(counter).key == key) return counter;
  }
  return std::nullopt;
}

CounterValues merge_counters(const CounterValues& basic, const CounterValues& extended) {
  CounterValues merged = extended;
  for_each_counter([&](auto counter) {
    if (!basic.has(counter)) return;
    const bool may_be_unkept = is_error(counter) || (counter == Counter::xmit_wait && extended[counter] == 0U);
    if (!extended.has(counter) || (may_be_unkept && basic[counter] > extended[counter])) {
      merged.set(counter, *basic[counter], basic.is_saturated(counter));
    }
  });
  return merged;
}

bool have_same_errors(const CounterValues& a, const CounterValues& b) {
  std::uint64_t differences = 0;
  for_each_counter([&](auto counter) {
    if constexpr (is_error(counter)) differences |= a.total(counter) ^ b.total(counter);
  });
  return differences == 0;
}

bool has_errors(const CounterValues& values) {
  static constexpr CounterValues none;
  return !have_same_errors(values, none);
}

bool was_reset(const CounterValues& before, const CounterValues& after) {
  // Without a top bit in any of these, none is lower. The compiler does that for several at once.
  std::uint64_t signs = 0;
  for (std::size_t i = 0; i < kCounterCount; ++i)
    signs |= before.totals()[i] | (after.totals()[i] - before.totals()[i]);
  return signs >> 63 != 0 && std::ranges::any_of(kCounters, [&](Counter counter) {
           return rise_of(before, after, counter).value_or(Rise{}).was_reset;
         });
}

std::string describe_count(std::uint64_t count, bool is_saturated) {
  return with_commas(count) + (is_saturated ? " (stuck at its maximum)" : "");
}

}  // namespace fabric_inspect
