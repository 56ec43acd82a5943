#pragma once

#include <iosfwd>
#include <memory>
#include <span>
#include <vector>

#include "monitor/events.hpp"
#include "monitor/port_loads.hpp"
#include "monitor/sweep.hpp"

namespace fabric_inspect::monitor {

/// What happened between two sweeps. It depends on those alone, so a replay shows what the live run did.
struct Frame {
  /// An error counter that rose, by at least so much.
  struct Rise {
    Slot slot;
    Counter counter;
    std::uint64_t by;
  };
  /// Of a port whose FEC counters were read anew.
  struct Corrections {
    Slot slot;
    float blocks_per_second;
  };

  std::shared_ptr<const Sweep> sweep;   // the later one
  std::shared_ptr<const Sweep> before;  // null for a saved fabric with one reading
  PortLoads loads;
  std::vector<Rise> rises;  // in order of slot
  std::vector<Corrections> corrections;
  std::vector<Event> events;

  const Topology& topology() const { return *sweep->topology; }
  std::span<const Rise> rises_at(Slot slot) const;
};

/// No rate is ever above its link's.
Frame make_frame(std::shared_ptr<const Sweep> before, std::shared_ptr<const Sweep> after);

/// One line, as docs/schemas/frame.schema.json describes it.
void write_frame(std::ostream& out, const Frame& frame);

}  // namespace fabric_inspect::monitor
