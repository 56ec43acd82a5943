// A silent device is left out of the sweeps. It is asked apart from them, with one request, ever less often.
#include <algorithm>

#include "monitor/live/counter_sweeper.hpp"

namespace fabric_inspect::monitor {
namespace {

constexpr Duration kFirstPause = std::chrono::milliseconds(500);
constexpr Duration kLongestPause = std::chrono::minutes(1);

}  // namespace

void CounterSweeper::note_silence(Device& device, Cause cause) {
  if (device.silence) return;  // another of the requests that went silent together
  if (device.pause == Duration{} && cause != Cause::class_ignored) keeper_.suspect_node(device.key.node);
  device.needs_lid_check = true;
  device.is_due = false;
  device.next = device.end;
  await(device, false);
  back_off(device, cause);
  for (Slot slot = device.first; open_ && slot < device.end; ++slot) {
    if (open_->samples[slot].missing == Cause::no_answer) open_->samples[slot].missing = cause;
  }
}

void CounterSweeper::back_off(Device& device, Cause cause) {
  device.silence = cause;
  device.pause = cause == Cause::class_ignored ? std::clamp(4 * device.pause, 10 * kFirstPause, kPauseAfterRefusal)
                                               : std::clamp(2 * device.pause, kFirstPause, kLongestPause);
  retry_at(device, scheduler_.clock().now() + device.pause);
}

void CounterSweeper::retry_at(Device& device, Instant when) {
  retries_.erase({device.retry_at, device.key});
  retries_.emplace(device.retry_at = when, device.key);
}

void CounterSweeper::end_silence(Device& device) {
  device.silence.reset();
  retries_.erase({device.retry_at, device.key});
}

/// Until it is overdue, a retry takes a place in the window, which may have shrunk to an eighth. Half stays free.
Instant CounterSweeper::next_work() const {
  if (retries_.empty()) return Instant::max();
  const bool has_room = 16 * retries_overdue_at_.size() < scheduler_.limits().gmp_window;
  return std::max(retries_.begin()->first, has_room ? Instant::min() : *retries_overdue_at_.begin());
}

void CounterSweeper::tend() {
  if (retries_.empty()) return;
  const Instant now = scheduler_.clock().now();
  retries_overdue_at_.erase(retries_overdue_at_.begin(), retries_overdue_at_.upper_bound(now));
  while (next_work() <= now) retry(devices_.at(retries_.extract(retries_.begin()).value().second));
}

void CounterSweeper::retry(Device& device) {
  const Instant overdue_at = scheduler_.clock().now() + Duration(scheduler_.limits().retry.timeout) / 4;
  retries_overdue_at_.insert(overdue_at);
  ++device.asking;
  // It may have restarted with other firmware. And so a single request goes ahead, for what it supports.
  reader_.forget(*device.target);
  reader_.read(*device.target, [this, &device, overdue_at](const survey::CounterReader::Result& result) {
    --device.asking;
    retries_overdue_at_.extract(overdue_at);
    const bool is_silent = result.is_silent || result.missing == Cause::no_answer;
    if (device.silence) is_silent ? back_off(device, *result.missing) : end_silence(device);
    advance(device);
  });
}

void CounterSweeper::reconsider() {
  const Instant now = scheduler_.clock().now();
  reconsider_at_ = now + kPauseAfterRefusal;
  scheduler_.reconsider_ignored_classes();
  for (auto& [key, device] : devices_) {
    if (device.silence && device.retry_at > now) retry_at(device, now);
  }
}

}  // namespace fabric_inspect::monitor
