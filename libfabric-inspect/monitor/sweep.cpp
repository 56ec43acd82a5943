#include "monitor/sweep.hpp"

#include <algorithm>
#include <numeric>

#include "model/reading_kinds.hpp"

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
  if (&earlier == &now) {
    for (Slot slot = 0; slot < now.size(); ++slot) slots[slot] = slot;
    return slots;
  }
  for (Slot slot = 0, old = 0; slot < now.size(); ++slot) {
    while (old < earlier.size() && earlier.key(old) < now.key(slot)) ++old;
    if (old < earlier.size() && earlier.key(old) == now.key(slot)) slots[slot] = old;
  }
  return slots;
}

bool is_possible_rise(const Sample& before, const Sample& after, std::optional<LinkRate> link) {
  // An answer is timed when it is taken from the kernel, which is later than when the device gave it.
  constexpr double timing_slack_seconds = 0.1;
  const LinkRate rate = link.value_or(LinkRate{Width::x12, Speed::xdr});
  const double most_units = 1.01 * data_bytes_per_second(rate) *
                            (to_seconds(after.read_at - before.read_at) + timing_slack_seconds) / kBytesPerDataUnit;
  const auto is_possible = [&](Counter counter) {
    return static_cast<double>(exact_rise(before.values, after.values, counter).value_or(0)) <= most_units;
  };
  return is_possible(Counter::tx_data) && is_possible(Counter::rx_data);
}

bool Sweep::is_stale(Slot slot) const {
  const std::optional<Cause> missing = samples.missing(slot);
  return missing && Observation(topology->fabric).is_lack(ReadingKind::counters, topology->ports[slot], missing);
}

bool Sweep::is_complete() const {
  if (outage || !topology->fabric.gaps.empty()) return false;
  for (Slot slot = 0; slot < samples.size(); ++slot) {
    if (is_stale(slot)) return false;
  }
  return true;
}

std::optional<Duration> Sweep::uptime(NodeIndex node) const {
  const std::optional<WallTime> boot_time = slow[{topology->fabric.nodes[node].id, 0}].boot_time;
  if (!boot_time) return std::nullopt;
  const auto [first, end] = topology->slots_of(node);
  for (Slot slot = first; slot < end; ++slot) {
    if (!samples.missing(slot) && topology->has_link(slot)) return samples.read_at(slot) - *boot_time;
  }
  return std::nullopt;
}

SweepObservation::SweepObservation(const Sweep& sweep, Stale stale)
    : Observation(sweep.topology->fabric), sweep_(sweep), stale_(stale), first_slots_(fabric.nodes.size() + 1) {
  for (const PortRef port : sweep.topology->ports) ++first_slots_[port.node + 1];
  std::partial_sum(first_slots_.begin(), first_slots_.end(), first_slots_.begin());
}

std::optional<Slot> SweepObservation::slot_of(PortRef port) const {
  const std::vector<PortRef>& ports = sweep_.topology->ports;
  const Slot first = first_slots_[port.node], end = first_slots_[port.node + 1];
  // Unless a selection leaves holes.
  if (const Slot likely = first + port.port - 1; likely < end && ports[likely] == port) return likely;
  const auto found =
      static_cast<Slot>(std::lower_bound(ports.begin() + first, ports.begin() + end, port) - ports.begin());
  return found != end && ports[found] == port ? std::optional(found) : std::nullopt;
}

std::optional<Slot> SweepObservation::slot_with_counters(PortRef port) const {
  const std::optional<Slot> slot = slot_of(port);
  const bool has_any =
      slot && sweep_.samples.has_values(*slot) && (stale_ == Stale::kept || !sweep_.samples.missing(*slot));
  return has_any ? slot : std::nullopt;
}

std::optional<CounterReading> SweepObservation::counters(PortRef port) const {
  const std::optional<Slot> slot = slot_with_counters(port);
  return slot ? std::optional<CounterReading>(sweep_.samples[*slot]) : std::nullopt;
}

std::optional<WallTime> SweepObservation::counters_read_at(PortRef port) const {
  const std::optional<Slot> slot = slot_with_counters(port);
  return slot ? std::optional(sweep_.samples.read_at(*slot)) : std::nullopt;
}

std::optional<Cause> SweepObservation::counters_missing(PortRef port) const {
  const std::optional<Slot> slot = slot_of(port);
  return slot ? sweep_.samples.missing(*slot) : std::nullopt;
}

// A saved fabric that is shown as a sweep has these readings in itself.

const Reading<Firmware>& SweepObservation::firmware(NodeIndex node) const {
  const Reading<Firmware>& polled = sweep_.slow[{fabric.nodes[node].id, 0}].firmware;
  return polled.was_asked() ? polled : Observation::firmware(node);
}

std::optional<Duration> SweepObservation::uptime(NodeIndex node) const {
  const std::optional<Duration> polled = sweep_.uptime(node);
  return polled ? polled : Observation::uptime(node);
}

const GaugeReadings& SweepObservation::gauges(PortRef place) const {
  const GaugeReadings& polled = sweep_.slow[fabric.key(place)].gauges;
  return polled.empty() ? Observation::gauges(place) : polled;
}

ReadingKinds SweepObservation::asked() const {
  ReadingKinds kinds = Observation::asked();
  kinds.add(ReadingKind::counters);
  kinds.add(sweep_.slow.asked());
  return kinds;
}

}  // namespace fabric_inspect::monitor
