#include "source/readings.hpp"

#include "routing/route_sweep.hpp"
#include "survey/counters.hpp"
#include "survey/firmware.hpp"
#include "survey/partitions.hpp"
#include "survey/routes.hpp"

namespace fabric_inspect::source {

Readings readings_in(const Fabric& fabric) {
  Readings readings;
  for (const Node& node : fabric.nodes) {
    readings.firmware = readings.firmware || node.firmware;
    readings.routes = readings.routes || node.routes;
    for (const Port& port : node.ports) {
      readings.counters = readings.counters || port.counters;
      readings.routes = readings.routes || port.partitions;
    }
  }
  return readings;
}

void take_readings(Source& source, Fabric& fabric, const topology::Selection& selection, Readings readings,
                   const survey::Progress& progress) {
  if (source.scheduler() == nullptr) return;
  if (readings.firmware) survey::survey_firmware(*source.scheduler(), fabric, selection.node_list(), progress);
  if (readings.routes) {
    survey::survey_routes(*source.scheduler(), fabric, selection.node_list(), survey::TableExtent::whole, progress);
    std::vector<PortRef> ends = routing::end_ports(fabric);
    std::erase_if(ends, [&](PortRef end) { return !selection.nodes[end.node]; });
    survey::survey_partitions(*source.scheduler(), fabric, ends, progress);
  }
  if (readings.counters) {
    survey::CounterReader reader(*source.scheduler());
    survey::survey_counters(reader, fabric, selection.ports, progress);
    survey::survey_fec_counters(reader, fabric, selection.ports);
  }
}

}  // namespace fabric_inspect::source
