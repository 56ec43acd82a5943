#include "monitor/saved_sweep.hpp"

namespace fabric_inspect::monitor {

std::shared_ptr<const Sweep> saved_sweep(Fabric fabric, const topology::Selector& selector, WallTime now) {
  topology::Selection selection = topology::select_part(fabric, selector);
  Sweep sweep{.time = fabric.taken_at.value_or(now)};
  for (const PortRef ref : selection.ports) {
    const Port& port = fabric.port(ref);
    Sample sample{port.counters.value_or({}), port.counters.missing()};
    // ibdoctor reads only the ends of cables.
    if (port.peer && !port.counters.was_asked())
      sample.missing = fabric.has_cable(ref) ? Cause::not_in_file : Cause::unsupported;
    sweep.samples.push_back(sample);
  }
  fabric.gaps = std::move(selection.gaps);
  sweep.topology = std::make_shared<Topology>(Topology{std::move(fabric), std::move(selection.ports)});
  return std::make_shared<Sweep>(std::move(sweep));
}

}  // namespace fabric_inspect::monitor
