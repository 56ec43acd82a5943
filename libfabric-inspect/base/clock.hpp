#pragma once

#include "base/time.hpp"

namespace fabric_inspect {

/// Time, injected, so that a test can run a time-out or a week in no time.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() const = 0;
  virtual WallTime wall() const = 0;
  /// The date and time of an instant, counted from when the clock was made. Unlike wall(), it never steps.
  virtual WallTime time_of(Instant instant) const = 0;
  virtual void sleep_until(Instant instant) = 0;
};

Clock& system_clock();

}  // namespace fabric_inspect
