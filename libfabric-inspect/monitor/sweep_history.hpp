// What the checks judge of a monitor's sweeps.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "checks/finding.hpp"
#include "monitor/frame.hpp"
#include "topology/last_peers.hpp"

namespace fabric_inspect::monitor {

/// A sweep, with what it is compared with. It never changes, so any thread may judge it.
struct SweepWindow {
  std::shared_ptr<const Sweep> sweep;
  std::vector<std::shared_ptr<const Sweep>> earlier;  // oldest first
  std::shared_ptr<const topology::LastPeers> last_peers;
};

/// What ibdoctor finds in the same readings. Throws InputError for a rail that matches nothing.
checks::Diagnosis diagnose(const SweepWindow& window, const checks::FabricQuestion& question);

class SweepHistory {
 public:
  /// Besides the last sweep it keeps so many, at least `spacing` apart.
  SweepHistory(std::size_t kept, Duration spacing) : kept_(kept), spacing_(spacing) {}

  /// A sweep with an outage is not kept.
  SweepWindow add(std::shared_ptr<const Sweep> sweep);
  /// The same for a frame, which in a recording may be the first after a break.
  SweepWindow add(const Frame& frame);

 private:
  std::size_t kept_;
  Duration spacing_;
  std::deque<std::shared_ptr<const Sweep>> older_;
  std::shared_ptr<const Sweep> last_;
  std::optional<WallTime> last_time_;  // with outages
  std::shared_ptr<const topology::LastPeers> last_peers_ = std::make_shared<topology::LastPeers>();
};

}  // namespace fabric_inspect::monitor
