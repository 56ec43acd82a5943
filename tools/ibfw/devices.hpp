// The devices that the options choose, and their firmware.
#pragma once

#include <vector>

#include "ibfw/commands.hpp"

namespace fabric_inspect::cli {

struct Devices {
  Fabric fabric;                  // whole
  std::vector<NodeIndex> chosen;  // switches and adapters, in order
  std::vector<Gap> gaps;          // those that could hide a device that was asked for
};

/// Asks only the chosen for their firmware.
Devices survey_devices(Source& source, const FirmwareOptions& options);

/// The gaps, on standard error.
void warn_of_gaps(const Fabric& fabric, const std::vector<Gap>& gaps);

}  // namespace fabric_inspect::cli
