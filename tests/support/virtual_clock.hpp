#pragma once

#include <algorithm>

#include "base/clock.hpp"

namespace fabric_inspect::test {

/// Moves only when somebody sleeps.
class VirtualClock final : public Clock {
 public:
  Instant now() const override { return now_; }
  WallTime wall() const override { return time_of(now_) + wall_offset; }
  WallTime time_of(Instant instant) const override {
    return start_ + std::chrono::floor<WallTime::duration>(instant.time_since_epoch());
  }
  void sleep_until(Instant instant) override { now_ = std::max(now_, instant); }

  std::chrono::seconds wall_offset{};  // steps the wall clock

 private:
  Instant now_{};
  WallTime start_{std::chrono::sys_days{std::chrono::year{2026} / 1 / 1}};
};

}  // namespace fabric_inspect::test
