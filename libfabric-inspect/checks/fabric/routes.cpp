#include "model/routes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "model/naming.hpp"
#include "routing/adaptive.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::checks {
namespace {

/// One place where routes end badly, or one end port to which they do in many places.
struct Breakage {
  std::size_t count = 0;             // of LIDs that end at the place; of places at which the end port's do
  std::vector<std::string> samples;  // the first of those
  std::uint64_t routes = 0;

  void add(std::uint32_t senders, auto name) {
    constexpr std::size_t kMostSamples = 2000;
    if (count++ < kMostSamples) samples.push_back(name());
    routes += senders;
  }
};

using Stop = std::pair<routing::RouteEnd, PortRef>;

/// Which of a LID's holders the tables lead to is for another check to say.
bool is_shared_lid(const CheckContext& context, PortRef exit, Lid lid) {
  const Port* port = context.fabric.node(exit).find_port(exit.port);
  const Port& holder = port == nullptr ? context.fabric.node(exit).ports.front() : context.fabric.port(*port->peer);
  return std::ranges::count(lids_of(holder.address), lid) > 0 && context.rules.chooses(Check::duplicate_lid);
}

void for_each_break(const CheckContext& context, routing::Share share, auto report) {
  const auto is_bad = [](const routing::RouteVisit& visit) { return visit.step.end && is_broken(*visit.step.end); };
  const auto take = [&](PortRef to, Lid lid, std::span<const routing::RouteVisit> visits) {
    const auto places = static_cast<std::size_t>(std::ranges::count_if(visits, is_bad));
    for (std::size_t i = 0; places > 0 && i < visits.size(); ++i) {
      const routing::RouteStep& step = visits[i].step;
      if (!is_bad(visits[i]) || (step.end == routing::RouteEnd::wrong_node && is_shared_lid(context, step.exit, lid)))
        continue;
      report(Stop{*step.end, step.exit}, to, places, visits[i].senders);
    }
  };
  routing::sweep_routes(context.fabric, context.scope.ends(), take, share);
}

/// How many LIDs' routes end badly at each place.
std::map<Stop, std::size_t> count_breaks(const CheckContext& context) {
  const auto count = [&](routing::Share share, std::map<Stop, std::size_t>& lids_at) {
    for_each_break(context, share, [&](Stop stop, PortRef, std::size_t, std::uint32_t) { ++lids_at[stop]; });
  };
  std::map<Stop, std::size_t> first, second;
  run_side_by_side([&] { count(routing::Share::first_half, first); },
                   [&] { count(routing::Share::second_half, second); });
  for (const auto& [stop, lids] : second) first[stop] += lids;
  return first;
}

Fault broken_route(PortRef at, std::string summary, std::string evidence, std::string many) {
  return {.severity = Severity::error,
          .at = at,
          .summary = std::move(summary),
          .evidence = std::move(evidence),
          .remedy = "make the subnet manager sweep (opensm: SIGHUP), and read its log for why routing failed",
          .kind = {std::move(many)},
          .concerns_everyone = true};
}

struct LinkLoad {
  std::uint64_t routes = 0;
  std::size_t destinations = 0;
  std::uint32_t senders = 0;
};

}  // namespace

Faults check_route_broken(const CheckContext& context) {
  const Fabric& fabric = context.fabric;
  std::map<Stop, std::size_t> lids_at = count_breaks(context);
  if (lids_at.empty()) return {};

  // The cause is whichever explains more: the switch, or the LID that many switches lack.
  std::map<Stop, Breakage> by_stop;
  std::map<PortRef, Breakage> by_destination;
  for_each_break(context, routing::Share::whole, [&](Stop stop, PortRef to, std::size_t places, std::uint32_t senders) {
    if (stop.first == routing::RouteEnd::no_entry && places > lids_at[stop]) {
      by_destination[to].add(senders, [&] { return distinct_label(fabric.node(stop.second)); });
    } else {
      by_stop[stop].add(senders, [&] { return host_or_label(fabric.node(to)); });
    }
  });

  Faults faults;
  for (const auto& [stop, breakage] : by_stop) {
    const bool is_loop = stop.first == routing::RouteEnd::loop;
    faults.push_back(broken_route(
        stop.second,
        fmt::format("routes to {} {}: {}", counted(breakage.count, "LID"), is_loop ? "never arrive" : "end early",
                    routing::describe_stop(fabric, stop.first, stop.second)),
        fmt::format("{} to {}", counted(breakage.routes, "route"), list_names(breakage.samples)),
        is_loop ? "loops are in the forwarding tables" : "dead ends are in the forwarding tables"));
  }
  for (const auto& [to, breakage] : by_destination) {
    faults.push_back(broken_route(to,
                                  fmt::format("{} (LID {}) is missing from the forwarding tables", fabric.label(to),
                                              to_string(*fabric.port(to).address->lid)),
                                  "no entry in " + list_names(breakage.samples),
                                  "adapter ports are missing from the forwarding tables"));
    faults.back().kind.has_one_cause = true;
  }
  return faults;
}

std::optional<Skipped> unless_hosts_are_chosen(const CheckContext& context) {
  if (!context.scope.is_job()) return Skipped{SkipCause::no_hosts, "only for --hosts or a job"};
  if (!routing::spreads_traffic(routing::adaptivity_of(context.fabric))) return std::nullopt;
  return Skipped{SkipCause::adaptive_routing, "adaptive routing spreads the job over every shortest path"};
}

Faults check_route_shared(const CheckContext& context) {
  std::map<PortRef, LinkLoad> loads;
  routing::sweep_routes(
      context.fabric, context.scope.ends(), [&](PortRef, Lid, std::span<const routing::RouteVisit> visits) {
        for (const routing::RouteVisit& visit : visits) {
          if (visit.step.end) continue;
          LinkLoad& load = loads[visit.step.exit];
          load = {load.routes + visit.senders, load.destinations + 1, std::max(load.senders, visit.senders)};
        }
      });

  Faults faults;
  for (NodeIndex index = 0; index < context.fabric.nodes.size(); ++index) {
    std::vector<PortRef> peers = context.uplinks(index);
    std::erase_if(peers, [&](PortRef port) { return !context.scope.covers(port); });
    if (peers.size() < 2) continue;
    LinkLoad all;
    for (const PortRef port : peers)
      all = {all.routes + loads[port].routes, all.destinations + loads[port].destinations};
    const PortRef busiest = *std::ranges::max_element(peers, {}, [&](PortRef port) { return loads[port].routes; });
    const LinkLoad& load = loads[busiest];
    // A table holds one exit for each destination, so that is the finest split there can be.
    const std::size_t fair = (all.destinations + peers.size() - 1) / peers.size();
    const bool is_far_more =
        load.destinations > 2 * fair || (load.destinations == all.destinations && fair < load.destinations);
    if (!is_far_more || load.senders < 2) continue;
    faults.push_back({.severity = Severity::note,
                      .at = busiest,
                      .summary = context.ends(busiest) + " carries far more of the job's routes than its peers",
                      .evidence = fmt::format("{} of the {} routes that leave by the switch's {} uplinks",
                                              with_commas(load.routes), with_commas(all.routes), peers.size()),
                      .remedy = "adaptive routing or another placement of the job would spread the load",
                      .kind = {"links carry far more of the job's routes than their peers"}});
  }
  return faults;
}

}  // namespace fabric_inspect::checks
