// A port waits when the buffers at its far end are full, so congestion spreads upstream from where it starts.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "model/fabric.hpp"
#include "traffic/load.hpp"

namespace fabric_inspect::traffic {

enum class Bottleneck : std::uint8_t {
  slow_receiver,     // the adapter behind the root takes data more slowly than its link brings it
  full_link,         // more wants to go through the root than its link carries
  unclear,           // the root waits, and nothing that was read beyond it does
  beyond_selection,  // the same, but ports beyond it were not asked
};

struct CongestionTree {
  PortRef root;  // the sending port
  Bottleneck kind = Bottleneck::unclear;
  std::vector<PortRef> victims;  // ports upstream that wait because of it, worst first
  double worst_stall = 0;        // of the root and its victims, by stall_rank()
};

/// A port counts as congested from this share of time stalled.
inline constexpr double kStalledShare = 0.05;

/// The share of time stalled. Where the tick is unknown, an estimate from the shortest that any device has: for
/// ranking only, never to be shown.
double stall_rank(const PortLoad& load, const LinkEnd& link);

/// Follows the waiting downstream. Counters do not say which way a port's packets go on, so at each switch it takes
/// the port under the most pressure. Worst tree first.
std::vector<CongestionTree> find_congestion(const Fabric& fabric, const std::function<PortLoad(PortRef)>& load_of,
                                            const std::function<bool(PortRef)>& was_asked);

/// What to say after the name of a root that is `beyond_selection`, and what to do about it.
inline constexpr std::string_view kWaitsBeyondSelection = "waits for a port beyond the chosen hosts' links";
inline constexpr std::string_view kWidenSelection = "to find the root, run without --job, --hosts and --rail";

}  // namespace fabric_inspect::traffic
