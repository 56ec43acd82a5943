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

  monitor::Slot slot(std::string_view node, PortNumber port = 1) const;
  monitor::Sample& sample(std::string_view node, PortNumber port = 1) { return samples[slot(node, port)]; }
  void raise(monitor::Slot slot, Counter counter, std::uint64_t by);
  /// Books it at both ends of the link.
  void send(monitor::Slot from, double bytes);
  void unplug(monitor::Slot end);
  void stop_watching(monitor::Slot slot);

  /// What has been set so far; the clock then moves on.
  std::shared_ptr<const monitor::Sweep> take();
  /// Since the sweep before, which the first call takes too.
  monitor::Frame frame(const std::function<void()>& meanwhile = [] {});

  monitor::Sweep now;                    // but for its samples
  std::vector<monitor::Sample> samples;  // by slot

 private:
  std::shared_ptr<const monitor::Sweep> last_;
};

}  // namespace fabric_inspect::test
