#pragma once

#include <span>

#include "mad/scheduler.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::survey {

/// Sets each switch's `adaptive_routing`. Only those that announce it, or private tables, are asked about them.
void survey_adaptive_routing(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes);

}  // namespace fabric_inspect::survey
