#pragma once

#include "common/run.hpp"
#include "ibmetrics/options.hpp"

namespace fabric_inspect::cli {

/// Until a signal asks it to stop.
Exit serve(const MetricsOptions& options);

Exit export_once(const MetricsOptions& options);

}  // namespace fabric_inspect::cli
