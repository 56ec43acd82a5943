// A silent device is left out of the sweeps. It is asked apart from them, with one request, ever less often.
#include <algorithm>

#include "monitor/counter_sweeper.hpp"

namespace fabric_inspect {
namespace {

constexpr Duration kFirstPause = std::chrono::milliseconds(500);
constexpr Duration kLongestPause = std::chrono::minutes(1);

}  // namespace

void CounterSweeper::note_silence(Device& device, Cause cause) {
  if (device.silence) return;  // another of the requests that went silent together
  if (device.pause == Duration{} && cause != Cause::class_ignored) keeper_.suspect_node(device.key.node);
  device.is_doubted = true;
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

/// Half the window stays free for the devices that answer.
bool CounterSweeper::may_retry() const { return !retries_.empty() && 2 * retrying_ < scheduler_.limits().gmp_window; }

Instant CounterSweeper::next_work() const { return may_retry() ? retries_.begin()->first : Instant::max(); }

void CounterSweeper::tend() {
  while (may_retry() && retries_.begin()->first <= scheduler_.clock().now()) {
    retry(devices_.at(retries_.extract(retries_.begin()).value().second));
  }
}

void CounterSweeper::retry(Device& device) {
  ++device.asking;
  ++retrying_;
  // It may have restarted with other firmware. And so a single request goes ahead, for what it supports.
  reader_.forget(*device.target);
  reader_.read(*device.target, [this, &device](const CounterReader::Result& result) {
    --device.asking;
    --retrying_;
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

}  // namespace fabric_inspect
