#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/routing/routing_checks.hpp"

namespace fabric_inspect::checks {

std::optional<Skipped> unless_link_settings_are_known(const CheckContext& context) {
  const auto has_two_mtus = [&](Link cable) {
    return cable.a != cable.b && context.fabric.port(cable.a).link->mtu && context.fabric.port(cable.b).link->mtu;
  };
  if (context.cables.empty() || std::ranges::any_of(context.cables, has_two_mtus)) return std::nullopt;
  return context.skipped(SkipCause::not_read, "no link's MTU is known at both ends");
}

Faults check_link_mismatch(const CheckContext& context) {
  Faults faults;
  for (const Link cable : context.cables) {
    const LinkEnd& a = context.fabric.port(cable.a).link;
    const LinkEnd& b = context.fabric.port(cable.b).link;
    // Until a subnet manager has configured them, ports have their own defaults.
    if (a.state != PortState::active || b.state != PortState::active) continue;
    std::vector<std::string> what, figures;
    const auto compare = [&](const char* name, auto here, auto there) {
      if (!here || !there || here == there) return;
      what.emplace_back(name);
      figures.push_back(fmt::format("{} {} at {} and {} at {}", name, *here, context.fabric.label(cable.a), *there,
                                    context.fabric.label(cable.b)));
    };
    compare("MTU", a.mtu, b.mtu);
    compare("operational VLs", a.data_lanes, b.data_lanes);
    if (what.empty()) continue;
    faults.push_back(
        {.severity = Severity::warning,
         .at = cable.a,
         .summary = fmt::format("the ends of {} differ in {}", context.ends(cable.a), join(what, " and ")),
         .evidence = join(figures, "; ") + "; packets that only one end allows are dropped",
         .remedy =
             "make the subnet manager sweep (opensm: SIGHUP), which sets both ends alike; the cable is not at fault",
         .kind = {"links have ends that differ in " + join(what, " and ")}});
  }
  return faults;
}

}  // namespace fabric_inspect::checks
