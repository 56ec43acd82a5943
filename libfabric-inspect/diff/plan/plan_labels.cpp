#include "diff/plan/plan_labels.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/error.hpp"
#include "diff/plan/plan_names.hpp"
#include "model/panel.hpp"

namespace fabric_inspect::diff {

namespace {

/// For a switch that was not found by its name: what the label means on every switch that has it.
std::optional<PortNumber> usual_port_of(const Fabric& fabric, const std::string& label) {
  std::set<PortNumber> numbers;
  std::set<std::pair<std::optional<std::uint16_t>, std::optional<PortNumber>>> models;
  for (const Node& node : fabric.nodes) {
    if (!node.is_switch() || !models.emplace(node.device_id, node.port_count).second) continue;
    if (const auto port = find_port_by_label(node, label)) numbers.insert(*port);
  }
  return numbers.size() == 1 ? std::optional(*numbers.begin()) : std::nullopt;
}

}  // namespace

CablingPlan with_port_numbers(CablingPlan plan, const Fabric& fabric) {
  std::optional<PlanNames> names;
  std::map<std::string, std::optional<PortNumber>> usual;
  for (PlannedCable& cable : plan.cables) {
    for (PlannedEnd& end : cable.ends) {
      if (end.label.empty()) continue;
      if (!names) names.emplace(fabric);
      if (const std::vector<NodeIndex>& nodes = names->find(end.name).nodes; !nodes.empty()) {
        end.port = find_port_by_label(fabric.nodes[nodes.front()], end.label);
      } else {
        if (!usual.contains(end.label)) usual[end.label] = usual_port_of(fabric, end.label);
        end.port = usual[end.label];
      }
      if (end.port) continue;
      throw InputError(fmt::format("{}, line {}: no port of {} is known to have the label {}", plan.name, cable.line,
                                   end.name, end.label),
                       "write the number that 'ibwalk links' shows");
    }
  }
  return plan;
}

}  // namespace fabric_inspect::diff
