#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "monitor/frame.hpp"

namespace fabric_inspect::test {

/// 2026-03-01T03:10:00Z.
inline constexpr WallTime kFirstSweep{std::chrono::seconds(1'772'334'600)};

/// Sweeps by hand, a second apart. Every counter starts at zero.
class SweepMaker {
 public:
  explicit SweepMaker(Fabric fabric);

  Slot slot(std::string_view node, PortNumber port = 1) const;
  Sample& sample(std::string_view node, PortNumber port = 1) { return now.samples[slot(node, port)]; }
  void raise(Slot slot, Counter counter, std::uint64_t by);
  /// Books it at both ends of the link.
  void send(Slot from, double bytes);
  void unplug(Slot end);
  void stop_watching(Slot slot);

  /// What has been set so far; the clock then moves on.
  std::shared_ptr<const Sweep> take();
  /// Since the sweep before, which the first call takes too.
  Frame frame(const std::function<void()>& meanwhile = [] {});

  Sweep now;

 private:
  std::shared_ptr<const Sweep> last_;
};

}  // namespace fabric_inspect::test
