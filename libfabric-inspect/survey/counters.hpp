#pragma once

#include "mad/scheduler.hpp"
#include "survey/counter_reader.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::survey {

/// Takes one reading of each port, into its `counters`.
void survey_counters(CounterReader& reader, Fabric& fabric, std::span<const PortRef> ports,
                     const Progress& progress = {});

/// Counters are read by LID, and a subnet manager may have moved LIDs since the walk. So each device whose counters
/// would show a fault against `earlier` is asked by directed route; unless it confirms its LID, its counters are
/// dropped.
void confirm_changed_counters(mad::Scheduler& scheduler, Fabric& fabric, const Fabric& earlier);

}  // namespace fabric_inspect::survey
