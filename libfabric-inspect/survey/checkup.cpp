#include "survey/checkup.hpp"

#include "checks/fabric/scope.hpp"
#include "survey/counters.hpp"
#include "survey/firmware.hpp"
#include "survey/partitions.hpp"
#include "survey/routes.hpp"

namespace fabric_inspect::survey {
namespace {

/// The links in the scope, and the down ports of its switches.
std::vector<PortRef> ports_to_watch(const Fabric& fabric, const checks::Scope& scope) {
  std::vector<PortRef> ports = ports_with_counters(fabric);
  std::erase_if(ports, [&](PortRef ref) {
    const std::optional<PortRef> peer = fabric.port(ref).peer;
    return peer ? fabric.is_internal({ref, *peer}) || !scope.covers(ref) : !scope.covers({ref.node, 0});
  });
  return ports;
}

void read_all_counters(CounterReader& reader, Fabric& fabric, std::span<const PortRef> ports,
                       const Progress& progress) {
  survey_counters(reader, fabric, ports, progress);
  survey_fec_counters(reader, fabric, ports);
}

}  // namespace

std::optional<Fabric> survey_for_checks(mad::Scheduler& scheduler, Fabric& fabric,
                                        const checks::FabricQuestion& question, Duration watch,
                                        const Progress& progress) {
  // A job's routes are part of its scope, and need not be shortest paths.
  if (!question.selector.hosts.empty())
    survey_routes_between(scheduler, fabric, checks::Scope(fabric, question.selector).ends());
  const checks::Scope scope(fabric, question.selector);
  std::vector<NodeIndex> nodes;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (scope.covers({index, 0})) nodes.push_back(index);
  }

  const bool needs_rises = question.needs(checks::Needs::counters) || question.needs(checks::Needs::two_readings);
  std::vector<PortRef> ports;
  if (needs_rises || question.needs(checks::Needs::port_states)) ports = ports_to_watch(fabric, scope);
  CounterReader reader(scheduler);
  read_all_counters(reader, fabric, ports, progress);
  const Instant watch_end = scheduler.clock().now() + watch;
  std::erase_if(ports, [&](PortRef ref) { return !fabric.port(ref).counters || !fabric.port(ref).peer; });
  std::optional<Fabric> first;
  if (needs_rises && watch > Duration{} && !ports.empty()) first = fabric;

  if (question.needs(checks::Needs::routes) && !scope.is_job()) {
    survey_routes(scheduler, fabric, nodes, TableExtent::lids_in_use, progress);
  }
  if (question.needs(checks::Needs::partitions)) survey_partitions(scheduler, fabric, scope.ends(), progress);
  if (question.needs(checks::Needs::firmware)) survey_firmware(scheduler, fabric, nodes, progress);
  if (!first) return std::nullopt;

  if (progress) progress(ports.size(), "ports being watched");
  scheduler.clock().sleep_until(watch_end);
  read_all_counters(reader, fabric, ports, progress);
  return first;
}

}  // namespace fabric_inspect::survey
