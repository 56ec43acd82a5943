#pragma once

#include "mad/scheduler.hpp"
#include "monitor/live/lid_check.hpp"
#include "monitor/live/local_port_check.hpp"
#include "monitor/live/lost_link_check.hpp"
#include "monitor/live/retry_schedule.hpp"
#include "survey/counter_reader.hpp"

namespace fabric_inspect::monitor {

/// Reads the counters of every watched port, sweep after sweep, and books only what it can trust.
///
/// A sweep is begin(), check_local_port() and end(), with steps of the scheduler in between while is_busy().
/// Devices start in order, as the scheduler has room for them.
class CounterSweeper {
 public:
  /// `earlier` is the last sweep from before the local port was lost.
  CounterSweeper(survey::CounterReader& reader, TopologyKeeper& keeper, std::shared_ptr<const Sweep> earlier);

  /// Prepares for the keeper's newest topology. begin() does so too, but that holds up the sweep.
  void follow_topology();

  void begin();
  /// Call after each step of the scheduler, between sweeps too.
  void tend();
  /// When tend() next has work, if no answer comes before.
  Instant next_work() const;
  /// Whether a device that is thought to be alive still owes an answer.
  bool is_busy() const { return awaited_ > 0 || local_port_.is_busy(); }
  /// When the last answer came, or the waiting began.
  Instant last_progress() const { return last_progress_; }
  void check_local_port();
  /// The caller fills in the times.
  std::shared_ptr<Sweep> end();

  /// What the open or last sweep saw, for the slow poller.
  struct News {
    std::vector<NodeId> reset;                    // whose counters went backwards
    std::vector<std::pair<Slot, Counter>> risen;  // error counters
  };
  const News& news() const { return news_; }
  const SweepRoutes& routes() const { return routes_; }

  /// Gives every silent device, and every class that the fabric ignored, another chance at once.
  void reconsider();

 private:
  /// What the open or next sweep starts from.
  const Samples& earlier_samples() const { return carried_ ? *carried_ : booked_->samples; }
  void choose_slow_turn();
  bool has_slow_turn(Slot slot) const;

  void start_more_devices();
  Instant lost_links_due() const;
  void await(SweptDevice& device, bool is_awaited);
  void advance(SweptDevice& device);
  void read(SweptDevice& device, Slot slot);
  void on_reading(SweptDevice& device, Slot slot, const survey::CounterReader::Result& result);
  void note_silence(SweptDevice& device, Cause cause);

  void check_lid(SweptDevice& device);
  void check_every_lid();

  mad::Scheduler& scheduler_;
  TopologyKeeper& keeper_;
  survey::CounterReader& reader_;
  SweptDevices devices_;
  RetrySchedule retries_;
  SweepRoutes routes_;
  LidCheck lid_check_;
  LostLinkCheck lost_links_;
  LocalPortCheck local_port_;

  std::shared_ptr<const Topology> topology_;
  std::vector<SweptPort> ports_;  // by slot
  unsigned topologies_ = 0;       // how many there have been
  std::shared_ptr<const Sweep> booked_;
  std::optional<Samples> carried_;  // those of `booked_`, at the slots of a newer topology
  std::shared_ptr<Sweep> open_;
  std::vector<SweptDevice*> in_order_;  // those of the last begin(): a tree is slow to step through
  std::size_t started_ = 0;             // of those
  News news_;
  std::size_t awaited_ = 0;
  Instant last_progress_;
  Instant last_begin_;
  Instant reconsider_at_;
  double slow_from_ = 0, slow_share_ = 0;  // of one round of the slow clock
  std::uint64_t manager_changes_ = 0;      // that the keeper had seen when the topology was adopted
  bool checks_every_lid_ = false;          // in this sweep
  bool has_asked_for_lost_links_ = false;  // the same
};

}  // namespace fabric_inspect::monitor
