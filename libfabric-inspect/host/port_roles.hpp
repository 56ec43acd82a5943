#pragma once

#include <span>
#include <vector>

#include "host/adapters.hpp"

namespace fabric_inspect::host {

/// The one place where local devices are classified.
void assign_port_roles(std::vector<LocalAdapter>& adapters, std::span<const LocalAdapter> earlier);

}  // namespace fabric_inspect::host
