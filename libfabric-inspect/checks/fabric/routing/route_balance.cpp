#include <fmt/format.h>

#include "base/text.hpp"
#include "checks/fabric/routing/routing_checks.hpp"
#include "model/naming.hpp"
#include "routing/balance.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::checks {

namespace {

Fault overload_fault(const CheckContext& context, const routing::Overload& overload) {
  const std::string peers = overload.is_beside_own_uplinks ? "an even share of the switch's uplinks is"
                                                           : fmt::format("the usual {} port that leads {} has",
                                                                         topology::tier_name(overload.among->tier),
                                                                         word(overload.among->direction));
  return {
      .severity = Severity::note,
      .at = overload.load.port,
      .summary = context.ends(overload.load.port) + " carries far more destinations than comparable ports",
      .evidence = fmt::format("{} in {}; {} {}", counted(overload.load.destinations, "destination"),
                              counted(overload.load.routes, "route"), peers, with_commas(overload.usual_destinations)),
      .remedy =
          "restore any missing cables, then have the subnet manager route afresh; 'ibwalk routes' shows the whole "
          "distribution",
      .kind = {"ports carry far more destinations than comparable ports"}};
}

Fault detour_fault(const Fabric& fabric, const routing::Detour& detour) {
  return {.severity = Severity::note,
          .at = PortRef{detour.at, 0},
          .summary = fmt::format("{} sends {} a longer way than need be", fabric.label({detour.at, 0}),
                                 counted(detour.routes, "route")),
          .evidence = fmt::format("{}; {} is {} away by port {}, and {} by the shortest path",
                                  counted(detour.destinations, "destination"), distinct_label(fabric.node(detour.to)),
                                  counted(detour.links, "link"), detour.exit.port, detour.fewest_links),
          .remedy =
              "engines that avoid credit loops do this where the cabling is no full tree; elsewhere, check the "
              "engine's root file",
          .kind = {"switches send routes a longer way than need be"}};
}

}  // namespace

Faults check_route_balance(const CheckContext& context) {
  const routing::RouteCensus census =
      routing::take_census(context.fabric, context.tiers, routing::host_ports(context.fabric));
  Faults faults;
  for (const routing::Overload& overload : routing::find_overloads(census, context.tiers))
    faults.push_back(overload_fault(context, overload));
  for (const routing::Detour& detour : census.detours) faults.push_back(detour_fault(context.fabric, detour));
  return faults;
}

}  // namespace fabric_inspect::checks
