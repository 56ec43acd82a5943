// What a reader must know about a fabric: that it is simulated, or was seen only in part.
#pragma once

#include <string>
#include <vector>

#include "common/run.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::cli {

/// On standard error, where the output itself has no room to say that the fabric is simulated.
void warn_if_simulated(const Fabric& fabric);

/// The first few, on standard error.
void warn_of_gaps(const Fabric& fabric, const std::vector<Gap>& gaps);

/// The same, and the readings that are missing. Gives `partial` or `clean`.
Exit warn_if_partial(const Fabric& fabric);

/// A sentence for each cause of missing counters or firmware.
std::vector<std::string> describe_missing_readings(const Fabric& fabric);

}  // namespace fabric_inspect::cli
