#pragma once

#include <memory>

#include "base/clock.hpp"
#include "monitor/live/monitor_options.hpp"
#include "monitor/live/sampler.hpp"

namespace fabric_inspect::monitor {

/// A whole fabric, through MADs. When the local port is lost its sweeps say so, until it can start over.
std::unique_ptr<Sampler> fabric_sampler(MonitorOptions options, Clock& clock);

}  // namespace fabric_inspect::monitor
