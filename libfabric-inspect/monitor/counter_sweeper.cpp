#include "monitor/counter_sweeper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fabric_inspect {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSlowClock = 60s;
constexpr Duration kLongestPause = 60s;
/// For what a device or a whole fabric ignores: each try may raise traps.
constexpr Duration kPauseAfterRefusal = 10min;

Sample::Time sample_time(Instant instant) { return std::chrono::floor<std::chrono::microseconds>(instant); }

/// A full LinkDowned could hide any number of falls.
bool suggests_new_link(const CounterValues& before, const CounterValues& after) {
  return after.is_saturated(Counter::link_downed) || after[Counter::link_downed] != before[Counter::link_downed] ||
         after[Counter::link_error_recoveries] != before[Counter::link_error_recoveries];
}

}  // namespace

CounterSweeper::CounterSweeper(mad::Scheduler& scheduler, TopologyKeeper& keeper, std::shared_ptr<const Sweep> earlier)
    : scheduler_(scheduler),
      keeper_(keeper),
      reader_(scheduler),
      booked_(std::move(earlier)),
      last_begin_(scheduler.clock().now()),
      reconsider_at_(last_begin_ + kPauseAfterRefusal) {
  if (!booked_) booked_ = std::make_shared<Sweep>(Sweep{.topology = std::make_shared<Topology>()});
}

void CounterSweeper::begin(bool is_thorough) {
  const Instant now = last_answer_ = scheduler_.clock().now();
  has_doubted_all_ = false;
  if (keeper_.topology() != booked_->topology) adopt(keeper_.topology());
  if (now >= reconsider_at_) {
    scheduler_.reconsider_ignored_classes();
    reconsider_at_ = now + kPauseAfterRefusal;
  }
  choose_slow_turn(is_thorough);
  last_begin_ = now;

  open_ = std::make_shared<Sweep>(Sweep{.topology = booked_->topology, .samples = booked_->samples});
  for (auto& [key, device] : devices_) {
    const Cause so_far = !device.lid         ? Cause::no_lid
                         : device.shares_lid ? Cause::unconfirmed
                                             : device.silence.value_or(Cause::no_answer);
    for (Slot slot = device.first; slot < device.end; ++slot) {
      if (open_->topology->has_link(slot)) open_->samples[slot].missing = so_far;
    }
    device.has_answered = false;
    device.is_due = device.first != device.end && device.lid && !device.shares_lid && now >= device.retry_at;
    await(device, device.is_due && !device.silence);
    advance(device);
  }
}

std::shared_ptr<Sweep> CounterSweeper::end() {
  for (auto& [key, device] : devices_) {
    device.is_due = false;
    device.next = device.end;
    await(device, false);
    const auto tick = reader_.tick(device.node);
    for (Slot slot = device.first; slot < device.end; ++slot) {
      Sample& sample = open_->samples[slot];
      if (device.is_doubted && sample.at != booked_->samples[slot].at) {
        sample = booked_->samples[slot];
        sample.missing = Cause::unconfirmed;
      }
      sample.tick = tick;
    }
  }
  booked_ = open_;
  return std::exchange(open_, nullptr);
}

void CounterSweeper::choose_slow_turn(bool is_thorough) {
  slow_from_ = std::fmod(slow_from_ + slow_share_, 1);
  slow_share_ = is_thorough ? 1 : std::min(1.0, to_seconds(last_answer_ - last_begin_) / to_seconds(kSlowClock));
}

bool CounterSweeper::has_slow_turn(Slot slot) const {
  return std::fmod(1 + static_cast<double>(slot) / open_->topology->size() - slow_from_, 1) < slow_share_;
}

void CounterSweeper::await(Device& device, bool is_awaited) {
  awaited_ +=
      static_cast<std::size_t>(is_awaited) - static_cast<std::size_t>(std::exchange(device.is_awaited, is_awaited));
}

/// A few ports at a time, so that what waits in the scheduler does not grow with the fabric.
void CounterSweeper::advance(Device& device) {
  if (!open_) return;
  if (device.is_due && device.asking == 0) {
    device.is_due = false;
    device.next = device.first;
  }
  for (; device.next < device.end && device.asking < scheduler_.limits().gmps_per_device; ++device.next) {
    const Slot slot = device.next;
    const Sample& last = booked_->samples[slot];
    // A port that has just lost its link is read once more, for the counts of its fall.
    if (open_->topology->has_link(slot) || has_slow_turn(slot) || last.values.empty() || last.is_stale())
      read(device, slot);
  }
  if (device.asking > 0) return;
  if (device.is_doubted && device.has_answered) return confirm(device);
  await(device, false);
}

CounterReader::Handler CounterSweeper::for_sweep(Device& device,
                                                 std::function<void(const CounterReader::Result&)> handler) {
  ++device.asking;
  return
      [this, &device, topology = open_->topology, handler = std::move(handler)](const CounterReader::Result& result) {
        if (result.is_silent) note_silence(device, *result.missing);
        if (!result.missing) last_answer_ = result.at;
        if (open_ && open_->topology == topology) handler(result);
        --device.asking;
        advance(device);
      };
}

void CounterSweeper::read(Device& device, Slot slot) {
  const Topology& topology = *open_->topology;
  reader_.read(*counter_target(topology.fabric, topology.ports[slot]),
               for_sweep(device, [this, &device, slot](const CounterReader::Result& result) {
                 on_reading(device, slot, result);
               }));
}

void CounterSweeper::on_reading(Device& device, Slot slot, const CounterReader::Result& result) {
  const Topology& topology = *open_->topology;
  const Sample& before = booked_->samples[slot];
  Sample& sample = open_->samples[slot];
  sample.missing = result.missing;
  if (result.missing) return;
  sample.values.add(result.values);
  sample.at = sample_time(result.at);
  device.has_answered = true;
  if (std::exchange(device.silence, std::nullopt)) await(device, true);

  if (!before.values.empty()) {
    const bool is_strange =
        has_fallen(before.values, sample.values) || !is_possible_rise(before, sample, topology.port(slot).link);
    device.is_doubted |= is_strange;
    if (is_strange || suggests_new_link(before.values, sample.values)) keeper_.suspect_link(topology.key(slot));
  }
  if (has_slow_turn(slot) && result.at >= device.fec_retry_at &&
      reader_.may_have_fec(topology.fabric, topology.ports[slot])) {
    read_fec(device, slot);
  }
}

void CounterSweeper::read_fec(Device& device, Slot slot) {
  const Topology& topology = *open_->topology;
  const auto route = routes_->to(topology.fabric, topology.ports[slot]);
  if (!route) return;
  const auto book = for_sweep(device, [this, slot](const CounterReader::Result& result) {
    if (result.missing) return;
    open_->samples[slot].values.add(result.values);
    open_->samples[slot].fec_at = sample_time(result.at);
  });
  reader_.read_fec(*counter_target(topology.fabric, topology.ports[slot]), *route,
                   [&device, book](const CounterReader::Result& result) {
                     if (result.missing == Cause::no_answer) device.fec_retry_at = result.at + kPauseAfterRefusal;
                     book(result);
                   });
}

void CounterSweeper::confirm(Device& device) {
  const Topology& topology = *open_->topology;
  const auto route = routes_->to(topology.fabric, topology.ports[device.first]);
  device.has_answered = false;
  if (!route) return await(device, false);

  const CounterTarget target = *counter_target(topology.fabric, topology.ports[device.first]);
  ++device.asking;
  await(device, true);
  check_lid_owner(scheduler_, target, *route, [this, &device, lid = target.lid](Ownership ownership) {
    --device.asking;
    if (ownership == Ownership::confirmed) {
      last_answer_ = scheduler_.clock().now();
      device.is_doubted = device.lid != lid;
      device.pause = {};
    } else if (ownership == Ownership::unknown) {
      note_silence(device, Cause::unconfirmed);
    } else {
      keeper_.suspect_node(device.node);
      if (ownership == Ownership::lid_moved) doubt_all();
    }
    advance(device);
  });
}

/// Where one LID has moved, others may have without any sign in their counters.
void CounterSweeper::doubt_all() {
  if (std::exchange(has_doubted_all_, true)) return;
  for (auto& [key, device] : devices_) {
    device.is_doubted = true;
    if (open_ && device.asking == 0 && device.has_answered) confirm(device);
  }
}

void CounterSweeper::note_silence(Device& device, Cause cause) {
  const Instant now = scheduler_.clock().now();
  if (now < device.retry_at) return;  // another of the requests that went silent together
  if (device.pause == Duration{} && cause != Cause::class_ignored) keeper_.suspect_node(device.node);
  device.pause = std::clamp<Duration>(2 * device.pause, 500ms, kLongestPause);
  device.retry_at = now + device.pause;
  device.silence = cause;
  device.is_doubted = true;
  device.is_due = false;
  device.next = device.end;
  await(device, false);
  // So the next try is a single request, for what it supports.
  reader_.forget(device.node);
  for (Slot slot = device.first; open_ && slot < device.end; ++slot) {
    if (open_->samples[slot].missing == Cause::no_answer) open_->samples[slot].missing = cause;
  }
}

}  // namespace fabric_inspect
