#pragma once

#include <span>
#include <vector>

#include "model/fabric.hpp"
#include "survey/counter_reader.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::survey {

/// Both ends of every link, and the other ports of switches: a cable that died still has its counts.
std::vector<PortRef> ports_with_counters(const Fabric& fabric);

/// Takes one reading of each port, and sets its `counters` or its `counters_missing`.
void survey_counters(CounterReader& reader, Fabric& fabric, std::span<const PortRef> ports,
                     const Progress& progress = {});

/// Adds the FEC counters to readings just taken, where a port has them. It costs two more MADs a port.
void survey_fec_counters(CounterReader& reader, Fabric& fabric, std::span<const PortRef> ports);

}  // namespace fabric_inspect::survey
