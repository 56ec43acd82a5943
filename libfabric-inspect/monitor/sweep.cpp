#include "monitor/sweep.hpp"

#include <algorithm>

namespace fabric_inspect::monitor {

std::optional<Slot> Topology::find(PortRef ref) const {
  const auto found = std::ranges::lower_bound(ports, ref);
  if (found == ports.end() || *found != ref) return std::nullopt;
  return static_cast<Slot>(found - ports.begin());
}

std::optional<Slot> Topology::find(PortKey key) const {
  const auto index = fabric.find(key.node);
  return index ? find(PortRef{*index, key.port}) : std::nullopt;
}

std::pair<Slot, Slot> Topology::slots_of(NodeIndex index) const {
  const auto range = std::ranges::equal_range(ports, index, {}, &PortRef::node);
  return {static_cast<Slot>(range.begin() - ports.begin()), static_cast<Slot>(range.end() - ports.begin())};
}

std::vector<std::optional<Slot>> earlier_slots(const Topology& earlier, const Topology& now) {
  std::vector<std::optional<Slot>> slots(now.size());
  for (Slot slot = 0, old = 0; slot < now.size(); ++slot) {
    while (old < earlier.size() && earlier.key(old) < now.key(slot)) ++old;
    if (old < earlier.size() && earlier.key(old) == now.key(slot)) slots[slot] = old;
  }
  return slots;
}

bool has_fallen(const CounterValues& before, const CounterValues& after) {
  return std::ranges::any_of(kCounters,
                             [&](Counter counter) { return after.has(counter) && after[counter] < before[counter]; });
}

bool is_possible_rise(const Sample& before, const Sample& after, const LinkEnd& link) {
  // An answer is timed when it is taken from the kernel, which is later than when the device gave it.
  constexpr double timing_slack_seconds = 0.1;
  const LinkRate rate = link.rate().value_or(LinkRate{Width::x12, Speed::xdr});
  const double most_units = 1.01 * data_bytes_per_second(rate) *
                            (to_seconds(after.at - before.at) + timing_slack_seconds) / kBytesPerDataUnit;
  return std::ranges::all_of(std::array{Counter::tx_data, Counter::rx_data}, [&](Counter counter) {
    return static_cast<double>(increase(before.values, after.values, counter).value_or(0)) <= most_units;
  });
}

bool Sweep::is_complete() const {
  return !outage && topology->fabric.gaps.empty() && std::ranges::none_of(samples, &Sample::is_stale);
}

std::optional<double> Sweep::uptime_seconds(const Node& node) const {
  const auto index = topology->fabric.find(node.id);
  if (!index || topology->boot_times.empty() || !topology->boot_times[*index]) return std::nullopt;
  const auto [first, end] = topology->slots_of(*index);
  const auto is_fresh = [&](const Sample& sample) {
    return !sample.missing && sample.at >= std::chrono::floor<Sample::Time::duration>(began);
  };
  if (std::none_of(samples.begin() + first, samples.begin() + end, is_fresh)) return std::nullopt;
  return to_seconds(began - *topology->boot_times[*index]) + seconds;
}

}  // namespace fabric_inspect::monitor
