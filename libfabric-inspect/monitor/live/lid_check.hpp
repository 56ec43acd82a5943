#pragma once

#include <functional>
#include <optional>

#include "mad/scheduler.hpp"
#include "monitor/live/sweep_routes.hpp"
#include "monitor/live/swept_devices.hpp"
#include "monitor/live/topology_keeper.hpp"
#include "monitor/sweep.hpp"
#include "survey/lid_owner.hpp"

namespace fabric_inspect::monitor {

/// Counters are read by LID, and their answers carry no GUID. So after silence, a reset, an impossible rate or any news
/// of LIDs, a device's readings count only once it has confirmed its LID by directed route.
class LidCheck {
 public:
  /// Gets nothing where the device has changed since it was asked.
  using Handler = std::function<void(std::optional<survey::Ownership>)>;

  LidCheck(mad::Scheduler& scheduler, TopologyKeeper& keeper, SweepRoutes& routes)
      : scheduler_(scheduler), keeper_(keeper), routes_(routes) {}

  /// Compares two samples of a port. It sets the device's `needs_lid_check`, and has the keeper look at a link that may
  /// have changed. True where a counter was reset.
  bool examine(SweptDevice& device, Slot slot, const SweptPort& port, const Sample& before, const Sample& after);

  /// Clears `needs_lid_check` if the device confirms its LID. False, and no call of the handler, where no route leads
  /// there.
  bool ask(SweptDevice& device, Handler handler);

 private:
  mad::Scheduler& scheduler_;
  TopologyKeeper& keeper_;
  SweepRoutes& routes_;
};

}  // namespace fabric_inspect::monitor
