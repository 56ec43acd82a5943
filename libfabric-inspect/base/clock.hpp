#pragma once

#include "base/time.hpp"

namespace fabric_inspect {

/// Time, injected, so that a test can run a time-out or a week in no time.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() const = 0;
  virtual WallTime wall() const = 0;
  virtual void sleep_until(Instant instant) = 0;
};

Clock& system_clock();

/// Moves only when somebody sleeps.
class VirtualClock final : public Clock {
 public:
  Instant now() const override { return now_; }
  WallTime wall() const override { return start_ + std::chrono::floor<WallTime::duration>(now_.time_since_epoch()); }
  void sleep_until(Instant instant) override { now_ = instant > now_ ? instant : now_; }

 private:
  Instant now_{};
  WallTime start_{std::chrono::sys_days{std::chrono::year{2026} / 1 / 1}};
};

}  // namespace fabric_inspect
