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
Devices survey_devices(source::Source& source, const FirmwareOptions& options);

}  // namespace fabric_inspect::cli
