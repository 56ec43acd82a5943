#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "monitor/live/counter_sweeper.hpp"
#include "survey/counter_reader.hpp"
#include "survey/slow_queue.hpp"

namespace fabric_inspect::monitor {

/// Takes the readings that have a period, between the sweeps and spread evenly over it.
///
/// A node is also asked when its counters were reset, as in a restart, and a port when a counter that the reading
/// follows has risen. The physical readings are taken at once of a node that has none, and of a port whose link has
/// changed. These answers carry no GUID either, so one is booked only beside counters that were trusted.
class SlowPoller {
 public:
  /// `earlier` are the samples from before the local port was lost.
  SlowPoller(survey::CounterReader& counters, ReadingKinds kinds, topology::Shard shard, SlowSamples earlier);

  /// After a sweep, which decides what is due. With `is_thorough`, that is everything.
  void follow(std::shared_ptr<const Sweep> sweep, const CounterSweeper& sweeper, bool is_thorough);
  /// Does something once after each sweep. It is apart from follow(), so that the sweep is published first.
  void ask_what_is_due();
  /// Whether answers are to be expected. Where none has come for a while, the rest ignore the question.
  bool is_busy() const;
  /// Gives a sweep that has just ended the answers so far.
  void book(Sweep& sweep, const CounterSweeper::News& news);

 private:
  struct Turn {
    std::optional<Instant> due;  // empty before the node's first sweep
    Duration pause{};            // after a failure
    std::size_t answers_due = 0;
    bool has_answered = false;
  };
  struct Followed {
    std::shared_ptr<const Sweep> sweep;
    CounterSweeper::News news;
    bool is_thorough;
  };

  void adopt(std::shared_ptr<const Topology> topology);
  void forget_nodes(const Topology& earlier);
  void forget_turns(NodeId node);
  Turn& turn(NodeId node, ReadingKind kind);
  Instant next_turn(NodeId node, ReadingKind kind, Instant after) const;
  Instant first_turn(Slot slot, ReadingKind kind, bool is_thorough, Instant now) const;
  void ask_changed_ports(const Sweep& sweep, const CounterSweeper::News& news);
  void ask_unwatched_firmware();
  void ask_node(const Sweep& sweep, ReadingKind kind, Slot first, Slot end);
  void ask_places(NodeId node, ReadingKind kind, std::span<const PortRef> places);
  void on_answer(survey::SlowQueue::Answer answer);
  void book_answer(Sweep& sweep, survey::SlowQueue::Answer answer);
  void book_gauges(PortKey place, ReadingKind kind, Reading<Gauges> reading);
  SlowSample& change(PortKey place) { return changes_.try_emplace(place, samples_[place]).first->second; }

  Clock& clock_;
  Duration overdue_after_;
  std::vector<ReadingKind> kinds_;
  topology::Shard shard_;
  SweepRoutes routes_;  // of the last sweep
  survey::SlowQueue queue_;
  std::shared_ptr<const Topology> topology_;
  std::optional<Followed> followed_;
  std::unordered_map<NodeId, std::vector<Turn>, NodeIdHash> turns_;  // in the order of `kinds_`
  GaugeReadings last_booked_;
  std::vector<survey::SlowQueue::Answer> answers_;  // since the last sweep
  std::set<PortKey> changed_links_;                 // that have not been asked about since
  Instant last_progress_;
  SlowSamples samples_;
  SlowSamples::Changes changes_;  // that `samples_` lacks
};

}  // namespace fabric_inspect::monitor
