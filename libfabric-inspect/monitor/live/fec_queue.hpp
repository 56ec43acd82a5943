#pragma once

#include <deque>
#include <map>
#include <vector>

#include "survey/counter_reader.hpp"

namespace fabric_inspect::monitor {

/// For what a device or a whole fabric ignores: each try may raise traps.
inline constexpr Duration kPauseAfterRefusal = std::chrono::minutes(10);

/// Reads FEC counters beside the sweeps, one port of a node at a time. Each needs an SMP first, and SMPs can queue for
/// seconds behind those to silent devices.
class FecQueue {
 public:
  struct Reading {
    survey::CounterTarget target;
    CounterValues values;
    Instant at;
  };

  explicit FecQueue(survey::CounterReader& reader) : reader_(reader) {}

  /// It does nothing for a node that has lately ignored the question.
  void ask(const survey::CounterTarget& target, const mad::DirectedRoute& route);
  bool is_busy() const { return !waiting_.empty(); }

  /// Those that have come since the last call.
  std::vector<Reading> take();

 private:
  void read_next(NodeId node);

  survey::CounterReader& reader_;
  std::map<NodeId, std::deque<std::pair<survey::CounterTarget, mad::DirectedRoute>>>
      waiting_;  // the first is being read
  std::map<NodeId, Instant> ignored_at_;
  std::vector<Reading> readings_;
};

}  // namespace fabric_inspect::monitor
