#pragma once

#include <vector>

#include "host/adapters.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::host {

/// This machine's adapters, less their virtual functions, each with the firmware that its driver reports.
Fabric local_firmware(std::vector<LocalAdapter> adapters);

}  // namespace fabric_inspect::host
