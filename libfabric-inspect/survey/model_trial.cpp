#include "survey/model_trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "model/physical.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::survey {
namespace {

Extent extent_of_node(const Fabric& fabric, NodeIndex node) {
  Extent extent{.nodes = {node}};
  for (const Port& port : fabric.nodes[node].ports) extent.ports.push_back({node, port.number});
  return extent;
}

ReadingKinds readings_of_one_device(bool asks_for_registers) {
  ReadingKinds kinds;
  for (const ReadingKind kind : values_of<ReadingKind>()) {
    const std::string_view option = info(kind).option;
    if (!option.empty() && (asks_for_registers || option != kPhysicalOption)) kinds.add(kind);
  }
  kinds.remove(ReadingKind::lane_tables);  // which are needed follows from the whole fabric's routes
  return kinds;
}

void note_failure(CrossCheck& check, const Port& port, const Reading<Gauges>& reading) {
  if (check.failed++ == 0) check.first_failure = fmt::format("port {}: {}", port.number, reading.why_missing().detail);
}

CrossCheck check_answers(const capture::Tally::Table& outcomes) {
  CrossCheck check{"answers are of the port, page and group asked"};
  for (const auto& [question, outcome] : outcomes) {
    check.held += outcome.answered;
    check.failed += outcome.mismatched;
  }
  return check;
}

/// The readers have compared them, and kept a port's readings only where they agree.
CrossCheck check_link_states(const Node& node, const capture::Tally::Table& outcomes) {
  CrossCheck check{"registers have each port as PortInfo has it"};
  const auto states = outcomes.find({mad::Class::vendor, mad::kRegisterGet.id, mad::Register::operation});
  if (states == outcomes.end()) return check;
  for (const Port& port : node.ports) {
    const Reading<Gauges>& rates = port.gauges[ReadingKind::physical];
    if (!rates && rates.missing() == Cause::inconsistent) note_failure(check, port, rates);
    check.held += rates ? 1 : 0;
  }
  check.held = std::min(check.held, states->second.answered);
  return check;
}

std::string_view serial_of_cable(const Port& port) {
  const Reading<Gauges>& module = port.gauges[ReadingKind::module];
  return module ? cable_serial(module->text(Gauge::module_serial).value_or("")) : "";
}

/// Reads the modules again with those at the far ends, which makes the reader discard any that are of another port.
CrossCheck check_serials(mad::Scheduler& scheduler, const Fabric& fabric, NodeIndex node) {
  CrossCheck check{"a cable has its serial at both ends"};
  Extent both_ends{.nodes = {node}};
  for (const Port& port : fabric.nodes[node].ports) {
    if (port.peer && !serial_of_cable(port).empty())
      both_ends.ports.insert(both_ends.ports.end(), {{node, port.number}, *port.peer});
  }
  if (both_ends.ports.empty()) return check;
  std::ranges::sort(both_ends.ports);
  Fabric again = fabric;
  survey_readings(scheduler, again, {ReadingKind::module}, both_ends);
  for (const Port& port : again.nodes[node].ports) {
    if (!port.peer || serial_of_cable(fabric.port({node, port.number})).empty()) continue;
    const Reading<Gauges>& module = port.gauges[ReadingKind::module];
    if (module.missing() == Cause::inconsistent) {
      note_failure(check, port, module);
    } else if (module && serial_of_cable(port) == serial_of_cable(again.port(*port.peer))) {
      ++check.held;
    }
  }
  return check;
}

}  // namespace

std::vector<ModelSample> one_of_each_model(const Fabric& fabric, std::span<const NodeIndex> nodes) {
  const auto merit = [&](NodeIndex index) {
    const Node& node = fabric.nodes[index];
    return std::tuple(node.lid().has_value(), !fabric.origin || fabric.origin->node != index,
                      std::ranges::count_if(node.ports, [](const Port& port) { return port.peer.has_value(); }));
  };
  std::map<std::tuple<NodeKind, std::uint32_t, std::uint16_t>, ModelSample> models;
  for (const NodeIndex index : nodes) {
    const Node& node = fabric.nodes[index];
    ModelSample& sample = models[{node.kind, node.vendor_id.value_or(0), node.device_id.value_or(0)}];
    if (sample.count++ == 0 || merit(index) > merit(sample.node)) sample.node = index;
  }
  std::vector<ModelSample> samples;
  samples.reserve(models.size());
  for (const auto& [model, sample] : models) samples.push_back(sample);
  return samples;
}

ModelTrial try_device(mad::Scheduler& scheduler, capture::Tally& tally, Fabric& fabric, NodeIndex node,
                      bool asks_for_registers) {
  tally.take();
  survey_readings(scheduler, fabric, readings_of_one_device(asks_for_registers), extent_of_node(fabric, node));
  ModelTrial trial{tally.take()};
  trial.checks = {check_answers(trial.outcomes), check_link_states(fabric.nodes[node], trial.outcomes),
                  check_serials(scheduler, fabric, node)};
  return trial;
}

}  // namespace fabric_inspect::survey
