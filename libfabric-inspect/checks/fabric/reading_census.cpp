#include "checks/fabric/reading_census.hpp"

#include <vector>

namespace fabric_inspect::checks {

ReadingCensus::ReadingCensus(const Observation& observation) {
  // A place lists its own readings of gauges. The others have to be asked for.
  std::vector<ReadingKind> of_nodes, of_ports;
  for (const ReadingKind kind : values_of<ReadingKind>()) {
    if (gauges_of(kind).empty()) (info(kind).of == ReadingInfo::Of::node ? of_nodes : of_ports).push_back(kind);
  }
  const auto add = [&](ReadingKind kind, PortRef place, Observation::State state) {
    if (state.has_value) held.add(kind);
    if (!state.missing) return;
    missing.add(kind);
    if (observation.is_lack(kind, place, state.missing)) lacking.add(kind);
  };
  const auto add_place = [&](PortRef place, const std::vector<ReadingKind>& kinds) {
    for (const ReadingKind kind : kinds) add(kind, place, observation.state(kind, place));
    for (const auto& [kind, reading] : observation.gauges(place))
      add(kind, place, {static_cast<bool>(reading), reading.missing()});
  };
  for (NodeIndex node = 0; node < observation.fabric.nodes.size(); ++node) {
    add_place({node, 0}, of_nodes);
    for (const Port& port : observation.fabric.nodes[node].ports) add_place({node, port.number}, of_ports);
  }
}

}  // namespace fabric_inspect::checks
