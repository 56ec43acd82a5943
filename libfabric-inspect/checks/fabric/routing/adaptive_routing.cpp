#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "checks/fabric/routing/routing_checks.hpp"

namespace fabric_inspect::checks {

namespace {

std::string describe_state(std::uint16_t levels) {
  if (levels == 0 || levels == UINT16_MAX) return levels == 0 ? "off" : "on";
  std::vector<std::string> numbers;
  for (unsigned level = 0; level < 16; ++level) {
    if ((levels >> level & 1) != 0) numbers.push_back(std::to_string(level));
  }
  return "on only for SL " + join(numbers, ",");
}

bool can_adapt(const Node& node) { return node.adaptive_routing && node.adaptive_routing->is_supported; }

}  // namespace

Faults check_adaptive_routing(const CheckContext& context) {
  const Fabric& fabric = context.fabric;
  std::map<std::uint16_t, std::size_t> counts;
  for (const Node& node : fabric.nodes) {
    if (can_adapt(node)) ++counts[node.adaptive_routing->service_levels];
  }
  if (counts.size() < 2) return {};
  const std::uint16_t usual = most_common(counts);
  Faults faults;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (!can_adapt(node) || node.adaptive_routing->service_levels == usual) continue;
    const std::string state = describe_state(node.adaptive_routing->service_levels);
    faults.push_back(
        {.severity = Severity::warning,
         .at = PortRef{index, 0},
         .summary = fmt::format("{} has adaptive routing {}, unlike other switches", node.label(), state),
         .evidence = fmt::format("it is {} on {}", describe_state(usual), counted(counts[usual], "switch", "switches")),
         .remedy = "read the subnet manager's log for why it set up this switch differently, and compare the firmware",
         .kind = {.many = fmt::format("switches have adaptive routing {}, unlike the others", state),
                  .has_one_cause = true}});
  }
  return faults;
}

}  // namespace fabric_inspect::checks
