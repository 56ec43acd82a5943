// Takes any kinds of reading once, into a walked fabric.
#pragma once

#include <vector>

#include "mad/scheduler.hpp"
#include "model/reading_kinds.hpp"
#include "survey/counter_reader.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::survey {

/// The nodes and the ports to ask, each in order.
struct Extent {
  std::vector<NodeIndex> nodes;
  std::vector<PortRef> ports;
};

Extent whole_fabric(const Fabric& fabric);

/// The fabric must still be whole, since the way to a node may lead through the rest. FEC counters are read only where
/// the reader has read the others.
void survey_readings(CounterReader& reader, Fabric& fabric, ReadingKinds kinds, const Extent& extent,
                     const Progress& progress = {});

/// The same, with a reader of its own.
void survey_readings(mad::Scheduler& scheduler, Fabric& fabric, ReadingKinds kinds, const Extent& extent,
                     const Progress& progress = {});

}  // namespace fabric_inspect::survey
