#pragma once

#include <span>

#include "mad/scheduler.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::survey {

/// Sets each switch's `multicast`. A switch that names no top is read in full on a small fabric, and on a large one up
/// to the first block that is empty on every switch.
void survey_multicast(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes);

}  // namespace fabric_inspect::survey
