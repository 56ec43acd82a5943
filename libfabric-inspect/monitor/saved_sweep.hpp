#pragma once

#include <memory>

#include "monitor/sweep.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::monitor {

/// A saved fabric as one sweep, at the time of the file, or at `now` where it has none. Throws as select_part() does.
std::shared_ptr<const Sweep> saved_sweep(Fabric fabric, const topology::Selector& selector, WallTime now);

}  // namespace fabric_inspect::monitor
