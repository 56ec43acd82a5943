#include "survey/readings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "routing/route_sweep.hpp"
#include "survey/counters.hpp"
#include "survey/partitions.hpp"
#include "survey/routes.hpp"
#include "survey/slow_queue.hpp"

namespace fabric_inspect::survey {

namespace {

void store(Fabric& fabric, SlowQueue::Answer answer) {
  Node& node = fabric.nodes[*fabric.find(answer.place.node)];
  SlowResult& result = answer.result;
  if (answer.kind == ReadingKind::firmware) {
    node.firmware = std::move(result.firmware);
    return;
  }
  Port* port = node.find_port(answer.place.port);
  (port != nullptr ? port->gauges : node.gauges).set(answer.kind, std::move(result.gauges));
  if (port != nullptr && port->counters && !result.counters.empty()) port->counters.edit().values.add(result.counters);
}

void survey_slow_reading(CounterReader& reader, Fabric& fabric, ReadingKind kind, const Extent& extent,
                         const Progress& progress) {
  const bool is_of_nodes = info(kind).of == ReadingInfo::Of::node;
  const std::string what = fmt::format("{} asked for their {}", is_of_nodes ? "devices" : "ports", info(kind).noun);
  std::size_t answers = 0;
  SlowQueue queue(reader, [&](SlowQueue::Answer answer) {
    store(fabric, std::move(answer));
    if (progress) progress(++answers, what);
  });
  queue.use(fabric);
  if (is_of_nodes) {
    for (const NodeIndex node : extent.nodes) queue.ask(kind, std::array{PortRef{node, 0}});
  } else {
    // A port that gave no counters would only time out again.
    for (const PortRef port : extent.ports) {
      if (!is_lack(fabric.port(port).counters.missing())) queue.ask(kind, {&port, 1});
    }
  }
  reader.scheduler().run_until_idle();
}

std::vector<PortRef> end_ports_of(const Fabric& fabric, const Extent& extent) {
  std::vector<PortRef> ends = routing::end_ports(fabric);
  std::erase_if(ends, [&](PortRef end) { return !std::ranges::binary_search(extent.nodes, end.node); });
  return ends;
}

}  // namespace

Extent whole_fabric(const Fabric& fabric) {
  Extent extent;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    extent.nodes.push_back(index);
    for (const Port& port : fabric.nodes[index].ports) extent.ports.push_back({index, port.number});
  }
  return extent;
}

void survey_readings(CounterReader& reader, Fabric& fabric, ReadingKinds kinds, const Extent& extent,
                     const Progress& progress) {
  mad::Scheduler& scheduler = reader.scheduler();
  for (const ReadingKind kind : kinds.list()) {
    switch (kind) {
      case ReadingKind::counters: survey_counters(reader, fabric, extent.ports, progress); break;
      case ReadingKind::routes: survey_routes(scheduler, fabric, extent.nodes, TableExtent::whole, progress); break;
      case ReadingKind::partitions: survey_partitions(scheduler, fabric, end_ports_of(fabric, extent), progress); break;
      default: survey_slow_reading(reader, fabric, kind, extent, progress);
    }
  }
}

void survey_readings(mad::Scheduler& scheduler, Fabric& fabric, ReadingKinds kinds, const Extent& extent,
                     const Progress& progress) {
  CounterReader reader(scheduler);
  survey_readings(reader, fabric, kinds, extent, progress);
}

}  // namespace fabric_inspect::survey
