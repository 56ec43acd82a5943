#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "monitor/live/fec_queue.hpp"
#include "monitor/live/topology_keeper.hpp"
#include "survey/counter_reader.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::monitor {

/// Reads the counters of every watched port, sweep after sweep, and books only what it can trust.
///
/// A sweep is begin(), check_local_port() and end(), with steps of the scheduler in between while is_busy(). Answers
/// carry no GUID, so a device is doubted after silence, a fall, an impossible rate or any news of LIDs, and its
/// readings count only once it has confirmed its LID by directed route.
///
///   counter_sweeper.cpp           what is read in a sweep
///   counter_sweeper_doubts.cpp    who owns a LID
///   counter_sweeper_silence.cpp   devices that do not answer
///   counter_sweeper_topology.cpp  what carries over to a changed topology
class CounterSweeper {
 public:
  /// `earlier` is the last sweep from before the local port was lost.
  CounterSweeper(mad::Scheduler& scheduler, TopologyKeeper& keeper, const MonitorOptions& options,
                 std::shared_ptr<const Sweep> earlier);

  /// A thorough sweep also reads all that is otherwise spread over a minute.
  void begin(bool is_thorough);
  /// Whether a device that is thought to be alive still owes an answer.
  bool is_busy() const { return awaited_ > 0 || is_checking_local_port_ || (is_thorough_ && fec_.is_busy()); }
  /// When the last answer came, or the waiting began.
  Instant last_progress() const { return last_progress_; }
  /// Asks whether another subnet manager took over meanwhile. A later step throws AccessError if the port is no use.
  void check_local_port();
  /// The caller fills in the times.
  std::shared_ptr<Sweep> end();

  /// The nodes whose counters went backwards in the last sweep.
  const std::vector<NodeId>& fallen() const { return fallen_; }

  /// Call after each step of the scheduler, between sweeps too: it asks silent devices again.
  void tend();
  /// When tend() next has work, if no answer comes before.
  Instant next_work() const;
  /// Gives every silent device another chance at once.
  void reconsider();

 private:
  /// What answers at one LID: a switch, or a port of an adapter.
  struct Device {
    PortKey key;                                  // port 0 for a switch
    std::optional<survey::CounterTarget> target;  // its first port, where that can be asked
    std::optional<Cause> obstacle;                // why it cannot
    Slot first = 0, end = 0;                      // equal once it has left the topology
    Slot next = 0;
    unsigned asking = 0;
    bool is_due = false;      // its turn in this sweep has yet to start
    bool is_awaited = false;  // the sweep waits for it
    bool has_answered = false;
    bool needs_lid_check = false;
    std::optional<Cause> silence;
    Duration pause{};  // before it is asked again
    Instant retry_at;
    Instant details_retry_at;
  };

  // counter_sweeper.cpp
  void choose_slow_turn();
  bool has_slow_turn(Slot slot) const;
  survey::CounterTarget target_of(const Device& device, Slot slot) const;
  void await(Device& device, bool is_awaited);
  void advance(Device& device);
  /// Wraps a handler, which then runs only while its slot means the same and a sweep is open.
  survey::CounterReader::Handler for_sweep(Device& device, survey::CounterReader::Handler handler);
  void on_reading(Device& device, Slot slot, const survey::CounterReader::Result& result);
  void read_fec(const Device& device, Slot slot);
  void book_fec();
  void read_error_details(Device& device, Slot slot);

  // counter_sweeper_doubts.cpp
  void examine(Device& device, Slot slot);
  void confirm(Device& device);
  void doubt_all();
  void on_local_port(const mad::Answer& answer);

  // counter_sweeper_silence.cpp
  void note_silence(Device& device, Cause cause);
  void back_off(Device& device, Cause cause);
  void retry_at(Device& device, Instant when);
  void retry(Device& device);
  void end_silence(Device& device);

  // counter_sweeper_topology.cpp
  void adopt(std::shared_ptr<const Topology> topology);

  mad::Scheduler& scheduler_;
  TopologyKeeper& keeper_;
  const MonitorOptions& options_;
  survey::CounterReader reader_;
  FecQueue fec_;
  std::shared_ptr<const Topology> topology_;
  std::optional<survey::DirectedRoutes> routes_;
  std::shared_ptr<const Sweep> booked_;
  std::shared_ptr<Sweep> open_;
  std::map<PortKey, Device> devices_;
  std::vector<NodeId> fallen_;
  std::size_t awaited_ = 0;
  Instant last_progress_;
  Instant last_begin_;
  bool is_thorough_ = false;
  double slow_from_ = 0, slow_share_ = 0;  // of one round of the slow clock

  std::uint64_t manager_changes_ = 0;  // that the keeper had seen when the topology was adopted
  bool has_doubted_all_ = false;       // in this sweep
  bool is_checking_local_port_ = false;
  unsigned local_silences_ = 0;  // in a row

  std::set<std::pair<Instant, PortKey>> retries_;
  std::multiset<Instant> retries_overdue_at_;  // of those in flight
  Instant reconsider_at_;
};

}  // namespace fabric_inspect::monitor
