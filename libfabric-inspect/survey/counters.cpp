#include "survey/counters.hpp"

#include <algorithm>

#include "model/reading.hpp"
#include "model/shared_lids.hpp"
#include "survey/lid_owner.hpp"
#include "survey/walk/directed_routes.hpp"
#include "traffic/congestion.hpp"

namespace fabric_inspect::survey {

namespace {

bool has_telling_change(const Node& node, const Port& port, const CounterReading& before) {
  const CounterReading& after = *port.counters;
  const auto has_moved = [&](Counter counter) {
    return is_error(counter) && before.values.has(counter) && after.values[counter] != before.values[counter];
  };
  if (was_reset(before.values, after.values) || std::ranges::any_of(kCounters, has_moved)) return true;
  return traffic::stall_rank(traffic::port_load(node, port.link, before, after), port.link) >= traffic::kStalledShare;
}

std::vector<std::span<const PortRef>> by_node(std::span<const PortRef> ports) {
  std::vector<std::span<const PortRef>> nodes;
  for (auto first = ports.begin(), end = first; first != ports.end(); first = end) {
    end = std::find_if(first, ports.end(), [&](PortRef port) { return port.node != first->node; });
    nodes.emplace_back(first, end);
  }
  return nodes;
}

}  // namespace

void survey_counters(CounterReader& reader, Fabric& fabric, std::span<const PortRef> ports, const Progress& progress) {
  mad::Scheduler& scheduler = reader.scheduler();
  const Clock& clock = scheduler.clock();
  const SharedLids shared(fabric);
  std::size_t answers = 0;
  const auto read = [&](PortRef ref) {
    Port& port = fabric.port(ref);
    const auto target = counter_target(fabric, ref);
    if (!target || shared.contains(target->lid)) {
      port.counters = target ? Cause::duplicate_lid : Cause::no_lid;
      return;
    }
    CounterReader::Device& device = reader.device_of(*target);
    reader.read(device, *target, [&](const CounterReader::Result& result) {
      if (result.missing) {
        port.counters = *result.missing;
        return;
      }
      port.counters = CounterReading{clock.time_of(result.at), result.values, device.tick, result.refused};
      if (progress) progress(++answers, "ports read");
    });
  };
  const std::vector<std::span<const PortRef>> nodes = by_node(ports);
  const mad::TrialSample first = scheduler.trial_sample(mad::Class::performance, nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (first.has(i)) std::ranges::for_each(nodes[i], read);
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (first.has(i)) continue;
    for (const PortRef port : nodes[i]) {
      while (!scheduler.wants_more(mad::Class::performance)) scheduler.step();
      read(port);
    }
  }
  scheduler.run_until_idle();

  // A device's Tick can come after its first counters.
  for (const PortRef ref : ports) {
    Reading<CounterReading>& reading = fabric.port(ref).counters;
    if (!reading || reading->tick || !fabric.node(ref).is_switch()) continue;
    if (const auto tick = reader.device_of(*counter_target(fabric, ref)).tick) reading.edit().tick = tick;
  }
}

void confirm_changed_counters(mad::Scheduler& scheduler, Fabric& fabric, const Fabric& earlier) {
  const DirectedRoutes routes(fabric);
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    Node& node = fabric.nodes[index];
    for (const Port& port : node.ports) {
      const PortRef here{index, port.number};
      const std::optional<PortRef> was = port.counters ? earlier.find_port(fabric.key(here), index) : std::nullopt;
      if (!was || !earlier.port(*was).counters || !has_telling_change(node, port, *earlier.port(*was).counters))
        continue;
      const auto drop_unless_confirmed = [&node, lid = port.address->lid](Ownership ownership) {
        for (Port& each : node.ports) {
          if (ownership != Ownership::confirmed && each.counters && each.address->lid == lid)
            each.counters = Cause::unconfirmed;
        }
      };
      const auto route = routes.to(fabric, here);
      route ? check_lid_owner(scheduler, *counter_target(fabric, here), *route, drop_unless_confirmed)
            : drop_unless_confirmed(Ownership::unknown);
      if (node.is_switch()) break;
    }
  }
  scheduler.run_until_idle();
}

}  // namespace fabric_inspect::survey
