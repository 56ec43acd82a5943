#include "monitor/live/counter_sweeper.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace fabric_inspect::monitor {
namespace {

constexpr Duration kSlowClock = std::chrono::minutes(1);

Sample::Time sample_time(Instant instant) { return std::chrono::floor<Sample::Time::duration>(instant); }

}  // namespace

CounterSweeper::CounterSweeper(mad::Scheduler& scheduler, TopologyKeeper& keeper, const MonitorOptions& options,
                               std::shared_ptr<const Sweep> earlier)
    : scheduler_(scheduler),
      keeper_(keeper),
      options_(options),
      reader_(scheduler),
      fec_(reader_),
      topology_(earlier ? earlier->topology : std::make_shared<Topology>()),
      booked_(earlier ? std::move(earlier) : std::make_shared<Sweep>()),
      last_begin_(scheduler.clock().now()),
      reconsider_at_(last_begin_ + kPauseAfterRefusal) {}

void CounterSweeper::begin(bool is_thorough) {
  const Instant now = last_progress_ = scheduler_.clock().now();
  has_doubted_all_ = false;
  fallen_.clear();
  if (keeper_.topology() != topology_) adopt(keeper_.topology());
  if (now >= reconsider_at_) reconsider();
  is_thorough_ = is_thorough;
  choose_slow_turn();
  last_begin_ = now;

  open_ = std::make_shared<Sweep>(Sweep{.topology = topology_, .samples = booked_->samples});
  for (auto& [key, device] : devices_) {
    const Cause so_far = device.obstacle.value_or(device.silence.value_or(Cause::no_answer));
    for (Slot slot = device.first; slot < device.end; ++slot) {
      Sample& sample = open_->samples[slot];
      sample.error_details.reset();
      if (topology_->has_link(slot) || sample.is_stale()) sample.missing = so_far;
    }
    device.has_answered = false;
    device.is_due = device.target && !device.silence;
    await(device, device.is_due);
    advance(device);
  }
}

std::shared_ptr<Sweep> CounterSweeper::end() {
  for (auto& [key, device] : devices_) {
    device.is_due = false;
    device.next = device.end;
    await(device, false);
    if (!device.target) continue;
    const auto tick = reader_.tick(*device.target);
    for (Slot slot = device.first; slot < device.end; ++slot) {
      Sample& sample = open_->samples[slot];
      if (device.needs_lid_check && sample.at != booked_->samples[slot].at) {
        sample = booked_->samples[slot];
        sample.missing = Cause::unconfirmed;
        sample.error_details.reset();
      }
      sample.tick = tick;
    }
  }
  book_fec();
  booked_ = open_;
  return std::exchange(open_, nullptr);
}

void CounterSweeper::choose_slow_turn() {
  slow_from_ = std::fmod(slow_from_ + slow_share_, 1);
  slow_share_ = is_thorough_ ? 1 : std::min(1.0, to_seconds(last_progress_ - last_begin_) / to_seconds(kSlowClock));
}

/// Steps of the golden ratio keep the turns of one switch's ports far apart.
bool CounterSweeper::has_slow_turn(Slot slot) const {
  const double since_turn = 1 + slot * std::numbers::phi - slow_from_;
  return since_turn - std::floor(since_turn) < slow_share_;
}

survey::CounterTarget CounterSweeper::target_of(const Device& device, Slot slot) const {
  survey::CounterTarget target = *device.target;
  target.port = topology_->ports[slot].port;
  return target;
}

void CounterSweeper::await(Device& device, bool is_awaited) {
  if (std::exchange(device.is_awaited, is_awaited) != is_awaited) is_awaited ? ++awaited_ : --awaited_;
}

/// A few ports at a time, so that what waits in the scheduler does not grow with the fabric.
void CounterSweeper::advance(Device& device) {
  if (!open_) return;
  const unsigned room = std::min(scheduler_.limits().gmps_per_device, device.end - device.first);
  if (device.is_due && device.asking < room) {
    device.is_due = false;
    device.next = device.first;
  }
  for (; device.next < device.end && device.asking < room; ++device.next) {
    const Slot slot = device.next;
    const Sample& last = booked_->samples[slot];
    const bool is_unread = last.is_stale() || (last.values.empty() && !last.missing);
    if (!topology_->has_link(slot) && !is_unread && !has_slow_turn(slot)) continue;
    reader_.read(target_of(device, slot),
                 for_sweep(device, [this, &device, slot](const survey::CounterReader::Result& result) {
                   on_reading(device, slot, result);
                 }));
  }
  if (device.asking > 0) return;
  if (device.needs_lid_check && device.has_answered) return confirm(device);
  await(device, false);
}

survey::CounterReader::Handler CounterSweeper::for_sweep(Device& device, survey::CounterReader::Handler handler) {
  ++device.asking;
  return [this, &device, lid = device.target->lid, topology = topology_,
          handler = std::move(handler)](const survey::CounterReader::Result& result) {
    if (!result.missing) last_progress_ = scheduler_.clock().now();
    if (result.is_silent && device.target && device.target->lid == lid) note_silence(device, *result.missing);
    if (open_ && topology_ == topology) handler(result);
    --device.asking;
    advance(device);
  };
}

void CounterSweeper::on_reading(Device& device, Slot slot, const survey::CounterReader::Result& result) {
  Sample& sample = open_->samples[slot];
  // A request of the sweep before can end after this one's.
  if (sample.at != booked_->samples[slot].at || (!result.missing && sample_time(result.at) < sample.at)) return;
  sample.missing = result.missing;
  // To the scheduler an adapter is not silent while its other port answers.
  if (result.missing == Cause::no_answer && device.key.port != 0) note_silence(device, Cause::no_answer);
  if (result.missing) return;

  CounterValues values = result.values;
  for (const Counter slow : {Counter::fec_corrected_blocks, Counter::fec_uncorrectable_blocks}) {
    if (sample.values.has(slow)) values.set(slow, *sample.values[slow], sample.values.is_saturated(slow));
  }
  sample.values = values;
  sample.at = sample_time(result.at);
  device.has_answered = true;
  examine(device, slot);
  if (has_slow_turn(slot)) read_fec(device, slot);
  if (options_.reads_error_details && result.at >= device.details_retry_at) read_error_details(device, slot);
}

void CounterSweeper::read_fec(const Device& device, Slot slot) {
  if (!reader_.may_have_fec(topology_->fabric, topology_->ports[slot])) return;
  if (const auto route = routes_->to(topology_->fabric, topology_->ports[slot]))
    fec_.ask(target_of(device, slot), *route);
}

/// Only beside other counters from the same LID that were trusted.
void CounterSweeper::book_fec() {
  for (const auto& [target, values, at] : fec_.take()) {
    const auto slot = topology_->find(PortKey{target.node, target.port});
    if (!slot || open_->samples[*slot].missing || topology_->port(*slot).address.lid != target.lid) continue;
    open_->samples[*slot].values.add(values);
    open_->samples[*slot].fec_at = sample_time(at);
  }
}

void CounterSweeper::read_error_details(Device& device, Slot slot) {
  if (!topology_->has_link(slot) || !reader_.may_have_error_details(*device.target)) return;
  const auto book = for_sweep(device, [this, slot](const survey::CounterReader::Result& result) {
    if (!open_->samples[slot].missing) open_->samples[slot].error_details = result.error_details;
  });
  reader_.read_error_details(target_of(device, slot), [&device, book](const survey::CounterReader::Result& result) {
    if (result.missing == Cause::no_answer) device.details_retry_at = result.at + kPauseAfterRefusal;
    book(result);
  });
}

}  // namespace fabric_inspect::monitor
