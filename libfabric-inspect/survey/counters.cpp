#include "survey/counters.hpp"

#include <map>

#include "model/shared_lids.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::survey {

std::vector<PortRef> ports_with_counters(const Fabric& fabric) {
  std::vector<PortRef> ports;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    for (const Port& port : fabric.nodes[index].ports) ports.push_back({index, port.number});
  }
  return ports;
}

void survey_counters(CounterReader& reader, Fabric& fabric, std::span<const PortRef> ports, const Progress& progress) {
  const Instant start = reader.scheduler().clock().now();
  const WallTime wall_start = reader.scheduler().clock().wall();
  const SharedLids shared(fabric);
  std::vector<std::pair<CounterTarget, std::shared_ptr<CounterReading>>> readings;
  for (const PortRef ref : ports) {
    Port& port = fabric.port(ref);
    const auto target = counter_target(fabric, ref);
    port.counters.reset();
    port.counters_missing = target ? Cause::duplicate_lid : Cause::no_lid;
    if (!target || shared.contains(target->lid)) continue;
    reader.read(*target, [&, target](const CounterReader::Result& result) {
      port.counters_missing = result.missing;
      if (result.missing) return;
      const WallTime read_at = wall_start + std::chrono::floor<WallTime::duration>(result.at - start);
      port.counters =
          readings.emplace_back(*target, std::make_shared<CounterReading>(CounterReading{read_at, result.values}))
              .second;
      if (progress) progress(readings.size(), "ports read");
    });
  }
  reader.scheduler().run_until_idle();
  for (const auto& [target, reading] : readings) reading->tick = reader.tick(target);
}

void survey_fec_counters(CounterReader& reader, Fabric& fabric, std::span<const PortRef> ports) {
  const DirectedRoutes routes(fabric);
  std::map<NodeIndex, std::vector<PortRef>> waiting;
  for (const PortRef ref : ports) {
    if (fabric.port(ref).counters && reader.may_have_fec(fabric, ref)) waiting[ref.node].push_back(ref);
  }
  // A device's first port shows whether its others are worth asking about.
  const std::function<void(std::vector<PortRef>&)> read_next = [&](std::vector<PortRef>& left) {
    const PortRef ref = left.back();
    left.pop_back();
    const auto route = routes.to(fabric, ref);
    if (!route) return;
    reader.read_fec(*counter_target(fabric, ref), *route, [&, ref](const CounterReader::Result& result) {
      auto reading = std::make_shared<CounterReading>(*fabric.port(ref).counters);
      reading->values.add(result.values);
      fabric.port(ref).counters = std::move(reading);
      if (!left.empty() && result.missing != Cause::no_answer && reader.may_have_fec(fabric, left.back()))
        read_next(left);
    });
  };
  for (auto& [node, left] : waiting) read_next(left);
  reader.scheduler().run_until_idle();
}

}  // namespace fabric_inspect::survey
