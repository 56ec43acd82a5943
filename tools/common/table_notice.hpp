#pragma once

#include <span>
#include <string_view>

#include "common/progress.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::cli {

/// Before the forwarding tables of these nodes are read, says so if it takes long. `way_out` tells how to do without.
void announce_table_reading(ProgressLine& progress, const Fabric& fabric, std::span<const NodeIndex> nodes,
                            std::string_view way_out);

}  // namespace fabric_inspect::cli
