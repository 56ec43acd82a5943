#pragma once

#include "source/source.hpp"

namespace fabric_inspect::source {

/// What to ask beyond the walk.
struct Readings {
  bool firmware = false;
  bool counters = false;
  bool routes = false;  // and partitions
};

/// Those of which it holds any.
Readings readings_in(const Fabric& fabric);

/// Asks only what is selected. The fabric must still be whole, since the way there may lead through the rest. A saved
/// fabric stays as it is.
void take_readings(Source& source, Fabric& fabric, const topology::Selection& selection, Readings readings,
                   const survey::Progress& progress);

}  // namespace fabric_inspect::source
