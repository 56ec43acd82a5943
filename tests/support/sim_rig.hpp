#pragma once

#include <string>

#include "mad/scheduler.hpp"
#include "sim/builder.hpp"
#include "sim/sim_transport.hpp"
#include "support/virtual_clock.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::test {

inline constexpr sim::FaultInjection kNoFaults{std::chrono::microseconds(20), std::chrono::microseconds(100)};

/// A simulated subnet on a virtual clock, with a scheduler in front of it.
struct SimRig {
  explicit SimRig(Fabric truth, const sim::FaultInjection& injected = kNoFaults, const mad::Limits& limits = {})
      : subnet(std::move(truth), clock), transport(subnet, injected), scheduler(transport, clock, limits) {}

  Fabric walk() { return survey::walk(scheduler); }
  double seconds() const { return to_seconds(clock.now().time_since_epoch()); }

  VirtualClock clock;
  sim::Subnet subnet;
  sim::SimTransport transport;
  mad::Scheduler scheduler;
};

std::string snapshot_of(const Fabric& fabric);

/// The snapshot of what a plain walk can see: no time, source or firmware.
std::string inventory_of(Fabric fabric);

}  // namespace fabric_inspect::test
