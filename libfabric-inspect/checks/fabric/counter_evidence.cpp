#include "checks/fabric/counter_evidence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::checks {
namespace {

struct TwoReadings {
  const CounterReading& before;
  const CounterReading& after;
};

std::optional<TwoReadings> two_readings(const CheckContext& context, PortRef at) {
  const auto& after = context.fabric.port(at).counters;
  const Port* earlier = after && !context.shares_a_lid(at.node) ? context.earlier_port(at) : nullptr;
  if (earlier == nullptr || !earlier->counters || earlier->counters->read_at >= after->read_at) return std::nullopt;
  return TwoReadings{*earlier->counters, *after};
}

}  // namespace

std::uint64_t Tally::largest() const { return empty() ? 0 : worst().value; }

const Count& Tally::worst() const { return *std::ranges::max_element(counts, {}, &Count::value); }

bool Tally::has_full_counter() const { return std::ranges::any_of(counts, &Count::is_full); }

Tally& Tally::operator+=(const Tally& more) {
  counts.insert(counts.end(), more.counts.begin(), more.counts.end());
  return *this;
}

std::string Tally::describe(const CheckContext& context, std::string_view sign) const {
  std::string text;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Count& count = counts[i];
    text += fmt::format("{} {}{}{}", info(count.counter).name, sign, describe_count(count.value, count.is_full),
                        count.was_cleared && !count.is_full ? " or more (cleared in between)" : "");
    const bool is_last = i + 1 == counts.size();
    if (is_last || counts[i + 1].at != count.at) text += " at " + context.fabric.label(count.at);
    if (!is_last) text += ", ";
  }
  return text;
}

bool has_counters(const Fabric& fabric) {
  return std::ranges::any_of(fabric.nodes, [](const Node& node) {
    return std::ranges::any_of(node.ports, [](const Port& port) { return port.counters != nullptr; });
  });
}

Tally totals(const CheckContext& context, PortRef at, std::span<const Counter> counters) {
  Tally tally;
  const auto& reading = context.fabric.port(at).counters;
  if (!reading || context.shares_a_lid(at.node)) return tally;
  for (const Counter counter : counters) {
    const std::uint64_t value = reading->values[counter].value_or(0);
    if (value > 0) tally.counts.push_back({at, counter, value, reading->values.is_saturated(counter)});
  }
  return tally;
}

Tally rises(const CheckContext& context, PortRef at, std::span<const Counter> counters) {
  Tally tally;
  const auto readings = two_readings(context, at);
  if (!readings) return tally;
  for (const Counter counter : counters) {
    const auto from = readings->before.values[counter];
    const auto to = readings->after.values[counter];
    if (!from || !to) continue;
    const bool was_cleared = *to < *from;
    const std::uint64_t least = was_cleared ? *to : *to - *from;
    if (least > 0)
      tally.counts.push_back({at, counter, least, readings->after.values.is_saturated(counter), was_cleared});
  }
  return tally;
}

std::optional<Duration> interval(const CheckContext& context, PortRef at) {
  const auto readings = two_readings(context, at);
  return readings ? std::optional<Duration>(readings->after.read_at - readings->before.read_at) : std::nullopt;
}

std::optional<std::uint64_t> rise(const CheckContext& context, PortRef at, Counter counter) {
  const auto readings = two_readings(context, at);
  return readings ? increase(readings->before.values, readings->after.values, counter) : std::nullopt;
}

bool has_fallen(const CheckContext& context, PortRef at, Counter counter) {
  const auto readings = two_readings(context, at);
  return readings && readings->after.values.has(counter) &&
         readings->after.values[counter] < readings->before.values[counter];
}

bool has_restarted(const CheckContext& context, PortRef at) {
  const auto readings = two_readings(context, at);
  if (!readings) return false;
  const auto& firmware = context.fabric.node(at).firmware;
  if (firmware && firmware->uptime_seconds.value_or(0) > 0) {
    return std::chrono::seconds(*firmware->uptime_seconds) < readings->after.read_at - readings->before.read_at;
  }
  if (!has_fallen(context, at, Counter::tx_data)) return false;
  // Clearing the counters does that too, but does not take the link down.
  const std::optional<PortRef> peer = context.fabric.port(at).peer;
  const std::array falls{Counter::link_downed};
  return !peer || !interval(context, *peer) || totals(context, *peer, falls).has_full_counter() ||
         !rises(context, *peer, falls).empty();
}

}  // namespace fabric_inspect::checks
