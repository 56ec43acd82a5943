#include "survey/readings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "routing/route_sweep.hpp"
#include "survey/adaptive_routing.hpp"
#include "survey/counters.hpp"
#include "survey/lanes.hpp"
#include "survey/multicast.hpp"
#include "survey/partitions.hpp"
#include "survey/routes.hpp"
#include "survey/slow_queue.hpp"
#include "survey/walk/directed_routes.hpp"

namespace fabric_inspect::survey {

namespace {

bool is_of_nodes(ReadingKind kind) { return info(kind).of == ReadingInfo::Of::node; }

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

void survey_slow_readings(CounterReader& reader, Fabric& fabric, ReadingKinds kinds, const Extent& extent,
                          const Progress& progress) {
  std::map<ReadingKind, std::size_t> answers;
  const DirectedRoutes routes(fabric);
  const auto route_to = [&](PortRef place) { return routes.to(fabric, place); };
  SlowQueue queue(reader, route_to, [&](SlowQueue::Answer answer) {
    const ReadingKind kind = answer.kind;
    store(fabric, std::move(answer));
    // Of several kinds, one tells how far it is.
    const ReadingKind told = kinds.has(ReadingKind::physical) ? ReadingKind::physical : kind;
    if (!progress || kind != told) return;
    progress(++answers[kind],
             fmt::format("{} asked for their {}", is_of_nodes(kind) ? "devices" : "ports", info(kind).noun));
  });
  queue.use(fabric);
  for (const ReadingKind kind : kinds.list()) {
    if (is_of_nodes(kind)) {
      for (const NodeIndex node : extent.nodes) queue.ask(kind, std::array{PortRef{node, 0}});
      continue;
    }
    mad::Scheduler& scheduler = reader.scheduler();
    const auto is_busy = [&] {
      return !scheduler.wants_more(mad::Class::directed_smp) || !scheduler.wants_more(mad::Class::performance);
    };
    NodeIndex node = 0;
    for (const PortRef port : extent.ports) {
      // Registers are all queued at once, so that the switches can begin first.
      const bool is_paced = std::exchange(node, port.node) != port.node && info(kind).option != kPhysicalOption;
      while (is_paced && is_busy()) scheduler.step();
      // A port that gave no counters would only time out again. Registers are of another class.
      if (info(kind).option == kPhysicalOption || !is_lack(fabric.port(port).counters.missing()))
        queue.ask(kind, {&port, 1});
    }
  }
  reader.scheduler().run_until_idle();
  if (!kinds.has(ReadingKind::module)) return;
  for (const NodeIndex node : extent.nodes) {
    for (SlowQueue::Answer& answer : queue.retractions(fabric.nodes[node].id)) {
      if (fabric.port({node, answer.place.port}).gauges[answer.kind].was_asked()) store(fabric, std::move(answer));
    }
  }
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
  // These share what they learn of a device, and a switch is far longer at them than a host.
  ReadingKinds of_vendor_class = readings_of_option(kPhysicalOption);
  of_vendor_class.add(ReadingKind::firmware);
  for (const ReadingKind kind : kinds.list()) {
    if (of_vendor_class.has(kind)) continue;
    switch (kind) {
      case ReadingKind::counters: survey_counters(reader, fabric, extent.ports, progress); break;
      case ReadingKind::routes: survey_routes(scheduler, fabric, extent.nodes, TableExtent::whole, progress); break;
      case ReadingKind::multicast: survey_multicast(scheduler, fabric, extent.nodes); break;
      case ReadingKind::adaptive_routing: survey_adaptive_routing(scheduler, fabric, extent.nodes); break;
      case ReadingKind::lane_tables: survey_lanes(scheduler, fabric); break;
      case ReadingKind::partitions: survey_partitions(scheduler, fabric, end_ports_of(fabric, extent), progress); break;
      default: survey_slow_readings(reader, fabric, {kind}, extent, progress);
    }
  }
  if (!(kinds & of_vendor_class).empty())
    survey_slow_readings(reader, fabric, kinds & of_vendor_class, extent, progress);
}

void survey_readings(mad::Scheduler& scheduler, Fabric& fabric, ReadingKinds kinds, const Extent& extent,
                     const Progress& progress) {
  CounterReader reader(scheduler);
  survey_readings(reader, fabric, kinds, extent, progress);
}

}  // namespace fabric_inspect::survey
