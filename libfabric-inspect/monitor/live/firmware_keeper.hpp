#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "mad/scheduler.hpp"
#include "model/shared_lids.hpp"
#include "monitor/sweep.hpp"
#include "survey/lid_owner.hpp"

namespace fabric_inspect::monitor {

/// Knows what firmware the watched nodes run, and since when. A node is asked when it is new, when its counters have
/// fallen as they do in a restart, and otherwise every ten minutes.
class FirmwareKeeper {
 public:
  explicit FirmwareKeeper(mad::Scheduler& scheduler) : scheduler_(scheduler) {}

  /// As a sweep of this topology begins.
  void ask(std::shared_ptr<const Topology> topology);
  /// Whether answers are to be expected. Where no device has given one soon, the whole fabric ignores the question.
  bool is_busy() const;

  /// As it ends: gives the sweep a topology with the firmware in it, which stays the same object until there is news.
  /// These answers carry no GUID either, so one counts only if the sweep has no doubt about its LID.
  void complete(Sweep& sweep, std::span<const NodeId> fallen);

 private:
  struct Reading {
    std::optional<Firmware> firmware;
    std::optional<Unknown> missing;
    std::optional<Instant> boot_time;
  };
  struct Record {
    Reading known;
    std::optional<Reading> fresh;
    Lid asked_at{};
    bool is_asking = false;
    bool is_silent = false;  // to the last sweep
    Instant due = Instant::min();
    Duration pause{};
  };

  void ask_node(const Node& node, Record& record);
  void on_answer(Record& record, const mad::Answer& answer);
  void learn(Record& record, Reading reading);
  std::shared_ptr<const Topology> with_firmware() const;

  mad::Scheduler& scheduler_;
  std::shared_ptr<const Topology> bare_;
  std::shared_ptr<const Topology> completed_;  // null once it is out of date
  std::optional<SharedLids> shared_lids_;
  std::map<NodeId, Record> records_;
  std::size_t asking_ = 0;
  Instant asked_at_;
  bool has_had_answer_ = false;
};

}  // namespace fabric_inspect::monitor
