#pragma once

#include "monitor/sweep.hpp"

namespace fabric_inspect::metrics {

/// The topology with the sweep's counters and uptimes in it, as the checks take a fabric.
/// Its `read_at` are good only for differences: they are on the clock that never steps.
Fabric fabric_with_readings(const monitor::Sweep& sweep);

}  // namespace fabric_inspect::metrics
