#pragma once

#include <span>

#include "mad/scheduler.hpp"
#include "model/fabric.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::survey {

/// Reads the P_Key table of each of these end ports of a walked fabric, into its `partitions`.
void survey_partitions(mad::Scheduler& scheduler, Fabric& fabric, std::span<const PortRef> ends,
                       const Progress& progress = {});

}  // namespace fabric_inspect::survey
