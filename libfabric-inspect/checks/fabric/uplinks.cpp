#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/cages.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/uplink_census.hpp"
#include "model/naming.hpp"
#include "model/panel.hpp"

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
      .summary = fmt::format("{} has {} of {}", distinct_label(context.fabric.nodes[lower]),
                             counted(lack.has, "uplink"), lack.due),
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
    const Node& node = context.fabric.nodes[lower];
    std::vector<std::string> ports;
    ports.reserve(missing);
    for (const PortNumber port : lack.ports) ports.push_back(number_and_label(node, port));
    fault.evidence += fmt::format("; {} {} {} no link here", missing == 1 ? "port" : "ports", join(ports),
                                  missing == 1 ? "has" : "have");
    if (const std::vector<unsigned> cages = whole_cages(node, lack.ports); !cages.empty()) {
      fault.evidence += fmt::format(": both ports of {} {}, so suspect the module",
                                    cages.size() == 1 ? "cage" : "cages", fmt::join(cages, ", "));
      fault.remedy =
          "reseat or replace the module that both ports of a cage share, or the one at the far end; else the cable";
    }
  }
  return fault;
}

}  // namespace

std::optional<Skipped> unless_cables_can_be_compared(const CheckContext& context) {
  if (context.is_excerpt) return Skipped{SkipCause::part_of_fabric, std::string(kOnlyAPart)};
  const auto is_level = [&](Link cable) {
    return cable.a.node != cable.b.node && context.role(cable.a) == LinkRole::level;
  };
  if (context.tiers.is_tree && (context.tiers.height > 1 || std::ranges::none_of(context.cables, is_level)))
    return std::nullopt;
  return Skipped{SkipCause::not_a_tree, "the switches form a torus, a chain or the like, which has no uplinks"};
}

Faults check_uplinks_uneven(const CheckContext& context) {
  const UplinkCensus census(context);
  Faults faults;
  for (NodeIndex index = 0; index < context.fabric.nodes.size(); ++index) {
    // Where the plan has its uplinks, it tells better what is missing.
    const auto is_planned = [&](PortRef uplink) {
      return context.plan_check.rows.contains(context.fabric.key(uplink));
    };
    if (context.plan != nullptr && context.rules.chooses(Check::plan_mismatch) &&
        std::ranges::any_of(context.uplinks(index), is_planned))
      continue;
    if (const auto lack = census.shortfall(index)) faults.push_back(short_of_uplinks(context, index, *lack));
  }
  const auto is_global = [&](Link cable) {
    return context.tiers.of[cable.a.node] > 1 && context.role(cable.a) == LinkRole::level;
  };
  if (const auto global = std::ranges::count_if(context.cables, is_global); context.tiers.has_global_links) {
    faults.push_back({.severity = Severity::note,
                      .summary = fmt::format("{} between the groups were not compared",
                                             counted(static_cast<std::size_t>(global), "cable")),
                      .evidence = "the switches form a dragonfly+, whose groups need not be joined evenly",
                      .remedy = "hold them against a --plan, or a snapshot with --since"});
  }
  return faults;
}

}  // namespace fabric_inspect::checks
