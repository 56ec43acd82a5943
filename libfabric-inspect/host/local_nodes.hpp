#pragma once

#include <vector>

#include "host/adapters.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::host {

/// A node for each adapter, without cables, and named as the kernel names it. An unknown GUID is 0. The adapters are
/// put in the order of the nodes.
Fabric fabric_of(std::vector<LocalAdapter>& adapters);

}  // namespace fabric_inspect::host
