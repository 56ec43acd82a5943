#include "base/clock.hpp"

#include <thread>

namespace fabric_inspect {
namespace {

class SystemClock final : public Clock {
 public:
  Instant now() const override { return std::chrono::steady_clock::now(); }
  WallTime wall() const override { return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now()); }
  void sleep_until(Instant instant) override { std::this_thread::sleep_until(instant); }
};

}  // namespace

Clock& system_clock() {
  static SystemClock clock;
  return clock;
}

}  // namespace fabric_inspect
