#include "survey/checkup.hpp"

#include <algorithm>

#include "checks/fabric/scope.hpp"
#include "survey/counter_reader.hpp"
#include "survey/counters.hpp"
#include "survey/partitions.hpp"
#include "survey/readings.hpp"
#include "survey/routes.hpp"

namespace fabric_inspect::survey {

namespace {

/// The scope's nodes and links, and the down ports of its switches.
Extent extent_of(const Fabric& fabric, const checks::Scope& scope) {
  Extent extent = whole_fabric(fabric);
  std::erase_if(extent.nodes, [&](NodeIndex node) { return !scope.covers({node, 0}); });
  std::erase_if(extent.ports, [&](PortRef ref) {
    const std::optional<PortRef> peer = fabric.port(ref).peer;
    return peer ? fabric.is_internal({ref, *peer}) || !scope.covers(ref) : !scope.covers({ref.node, 0});
  });
  return extent;
}

/// Copies the error counts into the first reading, and gives the ports that have any.
Extent keep_first_rates(const Fabric& fabric, const Extent& extent, std::optional<Fabric>& first) {
  if (!first) first = fabric;
  Extent counting;
  for (const PortRef port : extent.ports) {
    const Reading<Gauges>& rates = fabric.port(port).gauges[ReadingKind::physical];
    if (!rates || !rates->number(Gauge::received_bits)) continue;
    first->port(port).gauges.set(ReadingKind::physical, rates);
    counting.ports.push_back(port);
  }
  return counting;
}

void wait_out(Clock& clock, Instant end, const WatchTime& watch) {
  constexpr std::chrono::milliseconds slice(50);
  while (clock.now() < end && !(watch.is_cut_short && watch.is_cut_short()))
    clock.sleep_until(std::min(end, clock.now() + slice));
}

}  // namespace

std::vector<NodeIndex> nodes_with_all_routes(const Fabric& fabric, const checks::FabricQuestion& question) {
  if (!question.readings().has(ReadingKind::routes) || !question.selector.hosts.empty()) return {};
  const checks::Scope scope(fabric, question.selector);
  std::vector<NodeIndex> nodes;
  for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
    if (fabric.nodes[node].is_switch() && scope.covers({node, 0})) nodes.push_back(node);
  }
  return nodes;
}

std::optional<Fabric> survey_for_checks(mad::Scheduler& scheduler, Fabric& fabric,
                                        const checks::FabricQuestion& question, const WatchTime& watch,
                                        const Progress& progress) {
  // A job's routes are part of its scope, and need not be shortest paths.
  if (!question.selector.hosts.empty())
    survey_routes_between(scheduler, fabric, checks::Scope(fabric, question.selector).ends());
  const checks::Scope scope(fabric, question.selector);
  const Extent extent = extent_of(fabric, scope);
  ReadingKinds kinds = question.readings();
  const ReadingKinds counters = kinds & readings_of_option("--counters");

  CounterReader reader(scheduler);
  survey_readings(reader, fabric, counters, extent, progress);
  const Instant watch_end = scheduler.clock().now() + watch.length;
  Extent watched{.ports = extent.ports};
  std::erase_if(watched.ports, [&](PortRef ref) { return !fabric.port(ref).counters || !fabric.port(ref).peer; });
  std::optional<Fabric> first;
  if (question.judges_rises() && watch.length > Duration{} && !watched.ports.empty()) first = fabric;

  if (const std::vector<NodeIndex> switches = nodes_with_all_routes(fabric, question); !switches.empty())
    survey_routes(scheduler, fabric, switches, TableExtent::lids_in_use, progress);
  // A tree is no business of one job, and cannot be judged by a part.
  if (scope.is_job()) kinds.remove(ReadingKind::multicast);
  if (scope.is_job()) kinds.add(ReadingKind::adaptive_routing);
  if (kinds.has(ReadingKind::partitions)) survey_partitions(scheduler, fabric, scope.ends(), progress);
  for (const ReadingKind done : {ReadingKind::counters, ReadingKind::fec, ReadingKind::routes, ReadingKind::partitions})
    kinds.remove(done);
  survey_readings(reader, fabric, kinds, extent, progress);
  // In the usual second of watching, only a rate far above its limit would show.
  const bool rereads_rates = kinds.has(ReadingKind::physical) && watch.length >= std::chrono::seconds(2);
  const Extent counting = rereads_rates ? keep_first_rates(fabric, extent, first) : Extent{};
  if (!first) return std::nullopt;

  if (progress) progress(watched.ports.size(), "ports being watched");
  wait_out(scheduler.clock(), watch_end, watch);
  survey_readings(reader, fabric, counters, watched, progress);
  confirm_changed_counters(scheduler, fabric, *first);
  if (rereads_rates) survey_readings(reader, fabric, {ReadingKind::physical}, counting, progress);
  return first;
}

}  // namespace fabric_inspect::survey
