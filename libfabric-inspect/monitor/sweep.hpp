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

namespace fabric_inspect::monitor {

/// A port, in a way that holds from one Fabric to the next.
struct PortKey {
  NodeId node;
  PortNumber port = 0;
  friend auto operator<=>(const PortKey&, const PortKey&) = default;
};

/// A watched port's place in one Topology, and in every vector that goes with it.
using Slot = std::uint32_t;

/// The fabric between two changes, and the ports of it that are watched.
struct Topology {
  Fabric fabric;               // whole, but with only the gaps that matter to the watched ports
  std::vector<PortRef> ports;  // in order
  /// When each device whose firmware was read last started, by node. Empty unless firmware is watched.
  std::vector<std::optional<Instant>> boot_times;

  Slot size() const { return static_cast<Slot>(ports.size()); }
  const Node& node(Slot slot) const { return fabric.node(ports[slot]); }
  const Port& port(Slot slot) const { return fabric.port(ports[slot]); }
  PortKey key(Slot slot) const { return {node(slot).id, ports[slot].port}; }
  bool has_link(Slot slot) const { return port(slot).peer || port(slot).link.has_link(); }

  std::optional<Slot> find(PortRef ref) const;
  std::optional<Slot> find(PortKey key) const;
  /// The first slot of a node, and the first after it.
  std::pair<Slot, Slot> slots_of(NodeIndex index) const;
};

/// For each slot of `now`, the same port's slot in `earlier`.
std::vector<std::optional<Slot>> earlier_slots(const Topology& earlier, const Topology& now);

/// A port's newest reading. Where a sweep brings none, the last one stays, with its own time.
struct Sample {
  using Time = std::chrono::time_point<Instant::clock, std::chrono::microseconds>;

  CounterValues values;
  Time at;
  Time fec_at;  // FEC counters are read less often
  std::optional<Cause> missing;
  std::optional<std::uint8_t> tick;
  std::optional<ErrorDetails> error_details;  // only from the sweep that read them

  /// It was asked and gave nothing, and that is not by design.
  bool is_stale() const { return is_lack(missing); }
  friend bool operator==(const Sample&, const Sample&) = default;
};

/// Whether any counter went backwards.
bool has_fallen(const CounterValues& before, const CounterValues& after);

/// Whether the data counters rose by no more than the link can carry, give or take when the answers were timed.
bool is_possible_rise(const Sample& before, const Sample& after, const LinkEnd& link);

struct JobList {
  std::vector<jobs::Job> jobs;
  std::optional<std::string> problem;  // why there are none
  friend bool operator==(const JobList&, const JobList&) = default;
};

struct Sweep {
  WallTime time;  // of its end
  double seconds = 0;
  std::shared_ptr<const Topology> topology;
  std::vector<Sample> samples;          // by slot
  std::optional<std::string> outage;    // why nothing could be read
  std::shared_ptr<const JobList> jobs;  // null unless they are watched

  // These are about the running monitor, and are not recorded.
  Instant began;
  double walk_seconds = 0;      // of the last whole walk
  std::uint64_t mads_sent = 0;  // since the monitor started
  std::uint64_t timeouts = 0;

  bool is_complete() const;
  /// Of a node of this sweep's topology, or a copy of one. Unknown unless it has answered in this sweep.
  std::optional<double> uptime_seconds(const Node& node) const;
};

}  // namespace fabric_inspect::monitor
