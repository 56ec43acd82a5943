#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "topology/cables.hpp"

namespace fabric_inspect::diff {

/// What became of one cable. Both are turned so that `lower` is the end that stayed, if one did.
struct CableFate {
  std::size_t from = 0;  // index among the cables before
  std::size_t to = 0;    // and after
  topology::Cable before;
  topology::Cable after;
};

struct Recabling {
  std::vector<CableFate> kept;
  std::vector<CableFate> moved;
  std::vector<std::pair<CableFate, CableFate>> swapped;
  std::vector<std::size_t> removed;
  std::vector<std::size_t> added;
};

/// Explains one set of cables by another, in few steps. Both number their nodes alike. `is_on_both_sides` tells a cable
/// that was moved from one node to another from a node that has taken the port of one that left.
Recabling explain_recabling(const std::vector<topology::Cable>& before, const std::vector<topology::Cable>& after,
                            const std::function<bool(NodeIndex)>& is_on_both_sides);

}  // namespace fabric_inspect::diff
