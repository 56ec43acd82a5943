#include <fmt/core.h>
#include <fmt/format.h>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/uplink_census.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {
namespace {

Fault short_of_uplinks(const CheckContext& context, NodeIndex lower, const UplinkShortfall& lack) {
  const std::size_t missing = lack.due - lack.has;
  const bool knows_ports = !lack.is_by_design && lack.ports.size() == missing;
  const std::string tier =
      context.tiers.is_leaf(lower) ? "leaves" : topology::tier_name(context.tiers.of[lower]) + " switches";
  Fault fault{
      .severity = lack.is_by_design || context.scope.is_job() ? Severity::note : Severity::warning,
      .at = PortRef{lower, knows_ports ? lack.ports.front() : PortNumber{0}},
      .summary =
          fmt::format("{} has {} of {}", context.fabric.nodes[lower].label(), counted(lack.has, "uplink"), lack.due),
      .evidence = fmt::format("{} {} uplinks",
                              counted(lack.witnesses, "comparable switch has", "comparable switches have"), lack.due),
      .remedy = lack.is_by_design ? "nothing, if it was built so" : "find the cable, and reseat or replace it",
      .kind = {.many = fmt::format("{} have {{}} uplinks of {}", tier, lack.due), .figure = lack.has},
      .concerns = context.uplinks(lower)};
  if (lack.is_by_design) return fault;

  std::vector<std::string> uppers;
  uppers.reserve(lack.uppers.size());
  for (const NodeIndex upper : lack.uppers) uppers.push_back(short_label(context.fabric.nodes[upper]));
  if (!uppers.empty()) {
    fault.summary += fmt::format(": {} missing to {}", missing == 1 ? "a cable is" : "cables are", list_names(uppers));
  }
  if (knows_ports) {
    fault.evidence += fmt::format("; {} {} {} no link here", missing == 1 ? "port" : "ports",
                                  fmt::join(lack.ports, ", "), missing == 1 ? "has" : "have");
  }
  return fault;
}

}  // namespace

std::optional<Skipped> unless_cables_can_be_compared(const CheckContext& context) {
  if (context.is_excerpt) return Skipped{SkipCause::part_of_fabric, std::string(kOnlyAPart)};
  if (context.tiers.is_tree) return std::nullopt;
  return Skipped{SkipCause::not_a_tree, "the switches form a torus, a mesh or the like, which has no uplinks"};
}

Faults check_uplinks_uneven(const CheckContext& context) {
  const UplinkCensus census(context);
  Faults faults;
  for (NodeIndex index = 0; index < context.fabric.nodes.size(); ++index) {
    if (const auto lack = census.shortfall(index)) faults.push_back(short_of_uplinks(context, index, *lack));
  }
  return faults;
}

}  // namespace fabric_inspect::checks
