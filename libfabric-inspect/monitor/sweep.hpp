// What a monitor reads, raw. A recording holds exactly this, and everything shown is derived from two of them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "model/counters.hpp"
#include "model/fabric.hpp"
#include "model/gauges.hpp"
#include "model/observation.hpp"
#include "model/reading.hpp"
#include "monitor/samples.hpp"
#include "monitor/slow_samples.hpp"

namespace fabric_inspect::monitor {

/// The fabric between two changes, and the ports of it that are watched.
struct Topology {
  Fabric fabric;                             // whole, but with only the gaps that matter to the watched ports
  std::vector<PortRef> ports;                // in order
  std::optional<std::string> other_fabrics;  // a sentence on those that this host is also on; it is not recorded

  Slot size() const { return static_cast<Slot>(ports.size()); }
  const Node& node(Slot slot) const { return fabric.node(ports[slot]); }
  const Port& port(Slot slot) const { return fabric.port(ports[slot]); }
  PortKey key(Slot slot) const { return fabric.key(ports[slot]); }
  bool has_link(Slot slot) const { return port(slot).peer || port(slot).link->has_link(); }

  std::optional<LinkRate> rate(Slot slot) const { return fabric.rate(ports[slot]); }

  std::optional<Slot> find(PortRef ref) const;
  std::optional<Slot> find(PortKey key) const;
  /// The first slot of a node, and the first after it.
  std::pair<Slot, Slot> slots_of(NodeIndex index) const;
};

/// For each slot of `now`, the same port's slot in `earlier`.
std::vector<std::optional<Slot>> earlier_slots(const Topology& earlier, const Topology& now);

/// Whether the data counters rose by no more than the link can carry, give or take when the answers were timed.
bool is_possible_rise(const Sample& before, const Sample& after, std::optional<LinkRate> link);

struct JobList {
  std::vector<jobs::Job> jobs;
  std::optional<std::string> problem;  // why there are none
  friend bool operator==(const JobList&, const JobList&) = default;
};

struct Sweep {
  WallTime time;  // of its end
  double seconds = 0;
  std::shared_ptr<const Topology> topology;
  Samples samples;
  SlowSamples slow;
  std::optional<std::string> outage;    // why nothing could be read
  std::shared_ptr<const JobList> jobs;  // null unless they are watched

  // These are about the running monitor, and are not recorded.
  Instant began;
  WallTime began_at;            // the same, on the samples' clock
  double walk_seconds = 0;      // of the last whole walk
  std::uint64_t mads_sent = 0;  // since the monitor started
  std::uint64_t timeouts = 0;

  /// Whether it comes from a file, and not from a running monitor.
  bool is_saved() const { return began_at == WallTime{}; }
  /// The port was asked and gave nothing, where it should have counters.
  bool is_stale(Slot slot) const;
  bool is_complete() const;
  /// Unknown unless the node has answered in this sweep.
  std::optional<Duration> uptime(NodeIndex node) const;
};

/// A sweep as the checks take it. Both must outlast this.
class SweepObservation final : public Observation {
 public:
  /// As an earlier reading, a stale sample is as good as any: it has its own time.
  enum class Stale : bool { missing, kept };

  explicit SweepObservation(const Sweep& sweep, Stale stale = Stale::missing);

  std::optional<CounterReading> counters(PortRef port) const override;
  std::optional<WallTime> counters_read_at(PortRef port) const override;
  std::optional<Cause> counters_missing(PortRef port) const override;
  const Reading<Firmware>& firmware(NodeIndex node) const override;
  std::optional<Duration> uptime(NodeIndex node) const override;
  const GaugeReadings& gauges(PortRef place) const override;
  ReadingKinds asked() const override;

 private:
  std::optional<Slot> slot_of(PortRef port) const;
  std::optional<Slot> slot_with_counters(PortRef port) const;

  const Sweep& sweep_;
  Stale stale_;
  std::vector<Slot> first_slots_;  // by node, and one more
};

}  // namespace fabric_inspect::monitor
