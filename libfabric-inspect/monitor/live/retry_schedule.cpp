#include "monitor/live/retry_schedule.hpp"

namespace fabric_inspect::monitor {

namespace {

constexpr Duration kFirstPause = std::chrono::milliseconds(500);
constexpr Duration kLongestPause = std::chrono::minutes(1);

}  // namespace

RetrySchedule::RetrySchedule(survey::CounterReader& reader, SweptDevices& devices,
                             std::function<void(SweptDevice&)> on_retried)
    : reader_(reader), scheduler_(reader.scheduler()), devices_(devices), on_retried_(std::move(on_retried)) {}

void RetrySchedule::back_off(SweptDevice& device, Cause cause) {
  device.silence = cause;
  device.pause = cause == Cause::class_ignored ? std::clamp(4 * device.pause, 10 * kFirstPause, kPauseAfterRefusal)
                                               : std::clamp(2 * device.pause, kFirstPause, kLongestPause);
  retry_at(device, scheduler_.clock().now() + device.pause);
}

void RetrySchedule::end_silence(SweptDevice& device) {
  device.silence.reset();
  retries_.erase({device.retry_at, device.key});
}

void RetrySchedule::retry_all() {
  const Instant now = scheduler_.clock().now();
  for (auto& [key, device] : devices_) {
    if (device.silence && device.retry_at > now) retry_at(device, now);
  }
}

void RetrySchedule::retry_at(SweptDevice& device, Instant when) {
  retries_.erase({device.retry_at, device.key});
  retries_.emplace(device.retry_at = when, device.key);
}

/// Until it is overdue, a retry takes a place in the window, which may have shrunk to an eighth. Half stays free.
Instant RetrySchedule::next_work() const {
  if (retries_.empty()) return Instant::max();
  const bool has_room = 16 * overdue_at_.size() < scheduler_.limits().gmp_window;
  return std::max(retries_.begin()->first, has_room ? Instant::min() : *overdue_at_.begin());
}

void RetrySchedule::tend() {
  if (retries_.empty()) return;
  const Instant now = scheduler_.clock().now();
  overdue_at_.erase(overdue_at_.begin(), overdue_at_.upper_bound(now));
  while (next_work() <= now) retry(devices_.at(retries_.extract(retries_.begin()).value().second));
}

void RetrySchedule::retry(SweptDevice& device) {
  const Instant overdue_at = scheduler_.clock().now() + scheduler_.limits().retry.overdue_after();
  overdue_at_.insert(overdue_at);
  ++device.asking;
  // It may have restarted with other firmware. Asking anew what it supports also sends just one request first.
  reader_.forget(*device.target);
  reader_.read(*device.counters, *device.target,
               [this, &device, overdue_at](const survey::CounterReader::Result& result) {
                 --device.asking;
                 overdue_at_.extract(overdue_at);
                 const bool is_silent = result.is_silent || result.missing == Cause::no_answer;
                 if (device.silence) is_silent ? back_off(device, *result.missing) : end_silence(device);
                 on_retried_(device);
               });
}

}  // namespace fabric_inspect::monitor
