#pragma once

#include <functional>
#include <memory>

#include "mad/scheduler.hpp"
#include "monitor/live/topology_keeper.hpp"
#include "monitor/sweep.hpp"

namespace fabric_inspect::monitor {

/// Asks the local port after each sweep whether a subnet manager has been at work on it, and so perhaps on every LID.
class LocalPortCheck {
 public:
  /// `on_change` is called where the port has another LID, or another subnet manager.
  LocalPortCheck(mad::Scheduler& scheduler, TopologyKeeper& keeper, std::function<void()> on_change)
      : scheduler_(scheduler), keeper_(keeper), on_change_(std::move(on_change)) {}

  /// Against this topology. A later step of the scheduler throws AccessError if the port is down or stays silent.
  void ask(std::shared_ptr<const Topology> topology);
  bool is_busy() const { return is_asking_; }

 private:
  void on_answer(const mad::Answer& answer);

  mad::Scheduler& scheduler_;
  TopologyKeeper& keeper_;
  std::function<void()> on_change_;
  std::shared_ptr<const Topology> topology_;
  bool is_asking_ = false;
  unsigned silences_ = 0;  // in a row
};

}  // namespace fabric_inspect::monitor
