#pragma once

#include "mad/scheduler.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::survey {

/// Where the tables that were read have a cycle among ports, asks for the SL-to-VL tables and the SLs that decide
/// whether it is a credit loop. Otherwise it sends nothing.
void survey_lanes(mad::Scheduler& scheduler, Fabric& fabric);

}  // namespace fabric_inspect::survey
