#include "checks/fabric/counter_evidence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::checks {
std::uint64_t Tally::largest() const { return empty() ? 0 : worst().value; }

const Count& Tally::worst() const { return *std::ranges::max_element(counts, {}, &Count::value); }

bool Tally::has_saturated_counter() const { return std::ranges::any_of(counts, &Count::is_saturated); }

Tally& Tally::operator+=(const Tally& more) {
  counts.insert(counts.end(), more.counts.begin(), more.counts.end());
  return *this;
}

std::string Tally::describe(const CheckContext& context, std::string_view sign) const {
  std::string text;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Count& count = counts[i];
    text += fmt::format("{} {}{}{}", info(count.counter).name, sign, describe_count(count.value, count.is_saturated),
                        count.was_reset && !count.is_saturated ? " or more (cleared in between)" : "");
    const bool is_last = i + 1 == counts.size();
    if (is_last || counts[i + 1].at != count.at) text += " at " + context.fabric.label(count.at);
    if (!is_last) text += ", ";
  }
  return text;
}

Tally totals(const CheckContext& context, PortRef at, std::span<const Counter> counters) {
  Tally tally;
  if (!context.has_errors(at)) return tally;
  const CounterValues values = context.counters(at)->values;
  for (const Counter counter : counters) {
    if (values[counter] > 0U) tally.counts.push_back({at, counter, *values[counter], values.is_saturated(counter)});
  }
  return tally;
}

Tally rises(const CheckContext& context, PortRef at, std::span<const Counter> counters) {
  Tally tally;
  if (!context.has_errors(at)) return tally;
  for (const Counter counter : counters) {
    const Rise rise = rise_at(context, at, counter).value_or(Rise{});
    if (rise.at_least == 0) continue;
    tally.counts.push_back(
        {at, counter, rise.at_least, context.counters(at)->values.is_saturated(counter), rise.was_reset});
  }
  return tally;
}

std::optional<Duration> interval(const CheckContext& context, PortRef at, Counter counter) {
  const std::optional<CounterReading> before = context.earlier_counters(at);
  if (!before) return std::nullopt;
  const CounterReading after = *context.counters(at);
  return std::max(after.time_of(counter) - before->time_of(counter), after.read_at - before->read_at);
}

std::optional<Rise> rise_at(const CheckContext& context, PortRef at, Counter counter) {
  const std::optional<CounterReading> before = context.earlier_counters(at);
  return before ? rise_of(before->values, context.counters(at)->values, counter) : std::nullopt;
}

bool has_restarted(const CheckContext& context, PortRef at) {
  const std::optional<Duration> between = interval(context, at);
  if (!between) return false;
  if (const auto uptime = context.now.uptime(at.node)) return uptime < between;
  if (!rise_at(context, at, Counter::tx_data).value_or(Rise{}).was_reset) return false;
  // Clearing the counters does that too, but does not take the link down.
  const std::optional<PortRef> peer = context.fabric.port(at).peer;
  const std::optional<Rise> link_downs = peer ? rise_at(context, *peer, Counter::link_downed) : std::nullopt;
  return !link_downs || link_downs->at_least > 0 || context.counters(*peer)->values.is_saturated(Counter::link_downed);
}

std::optional<PortRef> restarted_end(const CheckContext& context, Link cable) {
  for (const PortRef end : {cable.b, cable.a}) {
    if (has_restarted(context, end)) return end;
  }
  const std::optional<Duration> between = interval(context, cable.a);
  if (between < kQuickestReboot || context.fabric.node(cable.b).is_switch() || cable.a == cable.b) return std::nullopt;
  const std::uint64_t gained = rise_at(context, cable.a, Counter::link_downed).value_or(Rise{}).at_least;
  const std::uint64_t own = rise_at(context, cable.b, Counter::link_downed).value_or(Rise{}).at_least;
  const auto plausible = std::max<std::uint64_t>(kLinkDownsInAReboot, *between / std::chrono::hours(2));
  return own < gained && gained <= plausible ? std::optional(cable.b) : std::nullopt;
}

std::uint64_t link_downs_of_restarts(const CheckContext& context, PortRef restarted) {
  const Duration between = interval(context, restarted).value_or(std::chrono::days(1));
  return std::min(kPlausibleReboots, kLinkDownsInAReboot * std::max<std::uint64_t>(1, between / kQuickestReboot));
}

}  // namespace fabric_inspect::checks
