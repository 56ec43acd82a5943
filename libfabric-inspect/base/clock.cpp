#include "base/clock.hpp"

#include <thread>

namespace fabric_inspect {
namespace {

class SystemClock final : public Clock {
 public:
  Instant now() const override { return std::chrono::steady_clock::now(); }
  WallTime wall() const override { return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now()); }
  WallTime time_of(Instant instant) const override {
    return start_time_ + std::chrono::floor<WallTime::duration>(instant - start_);
  }
  void sleep_until(Instant instant) override { std::this_thread::sleep_until(instant); }

 private:
  Instant start_ = SystemClock::now();
  WallTime start_time_ = SystemClock::wall();
};

}  // namespace

Clock& system_clock() {
  static SystemClock clock;
  return clock;
}

}  // namespace fabric_inspect
