#pragma once

#include <cstddef>
#include <vector>

#include "topology/switch_graph.hpp"

namespace fabric_inspect::topology {

/// A switch at which paths end, on behalf of a host.
struct PathEnd {
  NodeIndex at = 0;
  std::size_t host = 0;
  friend auto operator<=>(const PathEnd&, const PathEnd&) = default;
};

/// The part of the graph that lies on a shortest path between the ends of two different hosts.
SwitchGraph shortest_paths(const SwitchGraph& graph, std::vector<PathEnd> ends);

}  // namespace fabric_inspect::topology
