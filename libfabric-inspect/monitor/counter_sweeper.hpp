#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "monitor/topology_keeper.hpp"
#include "survey/counter_reader.hpp"
#include "survey/directed_routes.hpp"
#include "survey/lid_owner.hpp"

namespace fabric_inspect {

/// Reads the counters of every watched port, sweep after sweep, and books only what it can trust.
///
/// A sweep is begin(), steps of the scheduler while is_busy(), and end(). Answers carry no GUID, so a device is
/// doubted after silence, a fall, an impossible rate or any news of LIDs, and its readings count only once it has
/// confirmed its LID by directed route.
class CounterSweeper {
 public:
  /// `earlier` is the last sweep from before the local port was lost.
  CounterSweeper(mad::Scheduler& scheduler, TopologyKeeper& keeper, std::shared_ptr<const Sweep> earlier);

  /// A thorough sweep also reads all that is otherwise spread over a minute.
  void begin(bool is_thorough);
  /// Whether a device that is thought to be alive still owes an answer.
  bool is_busy() const { return awaited_ > 0; }
  Instant last_answer() const { return last_answer_; }
  /// The caller fills in the times.
  std::shared_ptr<Sweep> end();

 private:
  /// What answers at one LID: a switch, or a port of an adapter.
  struct Device {
    NodeId node;
    std::optional<Lid> lid;
    Slot first = 0, end = 0;  // equal once it has left the topology
    Slot next = 0;
    unsigned asking = 0;
    bool is_due = false;      // its turn in this sweep has yet to start
    bool is_awaited = false;  // the sweep waits for it
    bool has_answered = false;
    bool is_doubted = false;
    bool shares_lid = false;
    std::optional<Cause> silence;
    Duration pause{};  // before it is asked again
    Instant retry_at;
    Instant fec_retry_at;
  };

  void adopt(std::shared_ptr<const Topology> topology);
  void mark_shared_lids();
  void choose_slow_turn(bool is_thorough);
  bool has_slow_turn(Slot slot) const;

  void advance(Device& device);
  void read(Device& device, Slot slot);
  void on_reading(Device& device, Slot slot, const CounterReader::Result& result);
  void read_fec(Device& device, Slot slot);
  /// Wraps a handler, which then runs only while its slot means the same and a sweep is open.
  CounterReader::Handler for_sweep(Device& device, std::function<void(const CounterReader::Result&)> handler);
  void confirm(Device& device);
  void doubt_all();
  void note_silence(Device& device, Cause cause);
  void await(Device& device, bool is_awaited);

  mad::Scheduler& scheduler_;
  TopologyKeeper& keeper_;
  CounterReader reader_;
  std::shared_ptr<const Sweep> booked_;
  std::shared_ptr<Sweep> open_;
  std::optional<DirectedRoutes> routes_;
  std::map<PortKey, Device> devices_;  // port 0 for a switch
  std::size_t awaited_ = 0;
  Instant last_answer_;
  Instant last_begin_;
  Instant reconsider_at_;
  bool has_doubted_all_ = false;           // in this sweep
  double slow_from_ = 0, slow_share_ = 0;  // of the way round all slots
};

}  // namespace fabric_inspect
