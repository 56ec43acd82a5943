#pragma once

#include <span>

#include "host/adapters.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect {

/// This machine's adapters as nodes without cables, each named as the kernel names it, with the firmware that its
/// driver reports. Virtual functions are left out where their own adapter is there. An unknown GUID is 0.
Fabric local_firmware(std::span<const LocalAdapter> adapters);

}  // namespace fabric_inspect
