#pragma once

#include "base/clock.hpp"
#include "host/adapters.hpp"
#include "model/counters.hpp"
#include "model/reading.hpp"

namespace fabric_inspect::host {

/// From sysfs, where each read asks the device. A port that gives none has the cause `unsupported`.
Reading<CounterReading> read_local_counters(const LocalPort& port, const Clock& clock);

}  // namespace fabric_inspect::host
