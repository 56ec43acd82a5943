#include "source/readings.hpp"

#include "routing/route_sweep.hpp"
#include "survey/counters.hpp"
#include "survey/firmware.hpp"
#include "survey/partitions.hpp"
#include "survey/routes.hpp"

namespace fabric_inspect {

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

void take_readings(Source& source, Fabric& fabric, const Selection& selection, Readings readings,
                   const Progress& progress) {
  if (source.scheduler() == nullptr) return;
  if (readings.firmware) survey_firmware(*source.scheduler(), fabric, selection.node_list(), progress);
  if (readings.routes) {
    survey_routes(*source.scheduler(), fabric, selection.node_list(), TableExtent::whole, progress);
    std::vector<PortRef> ends = end_ports(fabric);
    std::erase_if(ends, [&](PortRef end) { return !selection.nodes[end.node]; });
    survey_partitions(*source.scheduler(), fabric, ends, progress);
  }
  if (readings.counters) {
    CounterReader reader(*source.scheduler());
    survey_counters(reader, fabric, selection.ports, progress);
    survey_fec_counters(reader, fabric, selection.ports);
  }
}

}  // namespace fabric_inspect
