#pragma once

#include <functional>
#include <set>

#include "mad/scheduler.hpp"
#include "monitor/live/swept_devices.hpp"
#include "survey/counter_reader.hpp"

namespace fabric_inspect::monitor {

/// For what a device or a whole fabric ignores: each try may raise traps.
inline constexpr Duration kPauseAfterRefusal = std::chrono::minutes(10);

/// A silent device is left out of the sweeps. It is asked apart from them, with one request, ever less often.
class RetrySchedule {
 public:
  /// `on_retried` is called when a retry has ended, either way.
  RetrySchedule(survey::CounterReader& reader, SweptDevices& devices, std::function<void(SweptDevice&)> on_retried);

  /// Marks the device silent, and doubles its pause.
  void back_off(SweptDevice& device, Cause cause);
  void end_silence(SweptDevice& device);
  /// Gives every silent device another chance at once.
  void retry_all();

  /// Call after each step of the scheduler, between sweeps too.
  void tend();
  /// When tend() next has work, if no answer comes before.
  Instant next_work() const;

 private:
  void retry_at(SweptDevice& device, Instant when);
  void retry(SweptDevice& device);

  survey::CounterReader& reader_;
  mad::Scheduler& scheduler_;
  SweptDevices& devices_;
  std::function<void(SweptDevice&)> on_retried_;
  std::set<std::pair<Instant, PortKey>> retries_;
  std::multiset<Instant> overdue_at_;  // of those in flight
};

}  // namespace fabric_inspect::monitor
