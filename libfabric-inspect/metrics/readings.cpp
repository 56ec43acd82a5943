#include "metrics/readings.hpp"

namespace fabric_inspect::metrics {

Fabric fabric_with_readings(const monitor::Sweep& sweep) {
  const monitor::Topology& topology = *sweep.topology;
  Fabric fabric = topology.fabric;
  for (Node& node : fabric.nodes) {
    if (const auto uptime = sweep.uptime_seconds(node))
      node.firmware->uptime_seconds = static_cast<std::uint32_t>(*uptime);
  }
  for (monitor::Slot slot = 0; slot < topology.size(); ++slot) {
    const monitor::Sample& sample = sweep.samples[slot];
    Port& port = fabric.port(topology.ports[slot]);
    port.counters_missing = sample.missing;
    if (sample.missing || sample.values.empty()) continue;
    port.counters = std::make_shared<CounterReading>(
        CounterReading{WallTime(sample.at.time_since_epoch()), sample.values, sample.tick});
  }
  return fabric;
}

}  // namespace fabric_inspect::metrics
