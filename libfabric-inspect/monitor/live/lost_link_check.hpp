#pragma once

#include <functional>

#include "mad/scheduler.hpp"
#include "monitor/live/sweep_routes.hpp"
#include "monitor/live/swept_devices.hpp"

namespace fabric_inspect::monitor {

/// An adapter that has lost its link would keep a sweep waiting until its deadline. The switch that it hangs on can
/// tell at once.
class LostLinkCheck {
 public:
  /// `on_lost` is called for a device that the sweep still waits for, and whose link is not active.
  LostLinkCheck(mad::Scheduler& scheduler, SweptDevices& devices, SweepRoutes& routes,
                std::function<void(SweptDevice&)> on_lost)
      : scheduler_(scheduler), devices_(devices), routes_(routes), on_lost_(std::move(on_lost)) {}

  /// About as many of the adapters that the sweep waits for as fill a window, and more while they are lost.
  void ask();

 private:
  void ask_more();
  void ask_about(const SweptDevice& adapter, PortRef facing, const mad::DirectedRoute& route);

  mad::Scheduler& scheduler_;
  SweptDevices& devices_;
  SweepRoutes& routes_;
  std::function<void(SweptDevice&)> on_lost_;
  std::optional<PortKey> last_seen_;
  unsigned asking_ = 0;
};

}  // namespace fabric_inspect::monitor
