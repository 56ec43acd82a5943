#pragma once

#include <span>

#include "mad/scheduler.hpp"
#include "model/fabric.hpp"
#include "survey/walk.hpp"

namespace fabric_inspect {

/// Asks each of the nodes once, and sets its `firmware` or its `firmware_missing`. Aggregation nodes have none.
void survey_firmware(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes,
                     const Progress& progress = {});

}  // namespace fabric_inspect
