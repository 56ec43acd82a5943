// Hosts go by their adapters' names, so an adapter without a name may be the very one that seems to be missing.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/lost_switches.hpp"
#include "checks/fabric/rails.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"
#include "topology/lookup.hpp"
#include "topology/unnamed.hpp"

namespace fabric_inspect::checks {
namespace {

/// What else a missing host may be: silent, or unnamed. Empty where there is nothing of the kind.
std::string other_explanations(const CheckContext& context, const std::vector<NodeIndex>& unnamed) {
  std::vector<std::string> silent;
  for (const Gap& gap : context.fabric.gaps) {
    if (gap.at && gap.cause != Cause::manager_silent) silent.push_back(context.fabric.label(*gap.at));
  }
  std::string text;
  if (!silent.empty()) text += "; it may be behind a port that got no answer: " + list_names(silent);
  if (!unnamed.empty()) text += "; " + topology::describe_unnamed(context.fabric, unnamed);
  return text;
}

/// An adapter has a LID with or without a name.
Fault absent_lid(const CheckContext& context, const std::string& host, Lid lid) {
  return {.severity = Severity::error,
          .summary = fmt::format("LID {} is not on the fabric", to_string(lid)),
          .evidence = "no port has it" + other_explanations(context, {}),
          .remedy = "its host is off, has lost its link, or has a new LID: look in the subnet manager's log",
          .kind = {.many = "LIDs are not on the fabric", .has_one_cause = true},
          .place = {.name = host, .host = host}};
}

Fault gone_with_its_switch(const std::string& host, const LostPart& part) {
  const std::string switches = list_names(part.switches);
  return {.severity = Severity::error,
          .summary = fmt::format("{} is gone with {}", host, switches),
          .evidence = "every link that led there is down",
          .remedy = "see whether the switch has power, or is rebooting",
          .kind = {.many = "hosts are gone with " + switches, .has_one_cause = true},
          .place = {.name = host, .host = host}};
}

Fault without_chosen_rail(const CheckContext& context, const std::string& host) {
  const std::string rail = printable(*context.scope.rail());
  return {.severity = Severity::error,
          .summary = fmt::format("{} lacks {}", host, rail),
          .evidence = "it is on the fabric, but only with adapters of other names",
          .remedy = "run 'ibdoctor host' there: that adapter is down, missing, or has another name",
          .kind = {.many = "hosts lack " + rail, .has_one_cause = true},
          .place = {.name = host, .host = host}};
}

Faults absent_hosts(const CheckContext& context, const std::vector<NodeIndex>& unnamed) {
  if (context.scope.missing_hosts().empty() || context.is_excerpt) return {};
  jobs::HostIndex before;
  for (NodeIndex index = 0; index < context.lost.nodes.size(); ++index) {
    if (const auto host = context.lost.nodes[index].host()) before.add(*host, index);
  }
  const std::string_view what = unnamed.empty() ? "not on the fabric" : "not found by name";
  const std::string explanations = other_explanations(context, unnamed);
  const std::set<std::string_view> without_rail(context.scope.hosts_without_rail().begin(),
                                                context.scope.hosts_without_rail().end());
  Faults faults;
  for (const std::string& host : context.scope.missing_hosts()) {
    if (without_rail.contains(host)) {
      faults.push_back(without_chosen_rail(context, host));
      continue;
    }
    if (const auto lid = topology::parse_lid(host)) {
      faults.push_back(absent_lid(context, host, *lid));
      continue;
    }
    const std::vector<std::size_t> adapters = before.find(host);
    const auto known_as = adapters.empty() ? std::nullopt : context.lost.nodes[adapters.front()].host();
    if (const LostPart* part = known_as ? context.lost_switches.cut_off_with(std::string(*known_as)) : nullptr) {
      faults.push_back(gone_with_its_switch(host, *part));
      continue;
    }
    const std::string last_seen =
        adapters.empty()
            ? ""
            : "; last seen as " + topology::describe_place(context.lost, static_cast<NodeIndex>(adapters.front()));
    faults.push_back({.severity = unnamed.empty() ? Severity::error : Severity::warning,
                      .summary = fmt::format("{} is {}", host, what),
                      .evidence = fmt::format("no adapter has that name{}{}", last_seen, explanations),
                      .remedy = "run 'ibdoctor host' there: it is off, has no driver or link, or does not run rdma-ndd",
                      .kind = {.many = fmt::format("hosts are {}", what), .has_one_cause = true},
                      .place = {.name = host, .host = host}});
  }
  return faults;
}

/// The fuller build that a family's hosts of some build should have, if any. Clusters do mix hosts with one adapter and
/// with several, so the more that is lacking, the rarer that must be.
const Build* fuller_build(const Build& build, const std::map<Build, std::size_t>& family) {
  const Build* best = nullptr;
  for (const auto& [other, count] : family) {
    if (other.size() <= build.size() || !std::ranges::includes(other, build)) continue;
    const std::size_t needed = family.at(build) * (build.size() * 2 > other.size() ? 1 : 3);
    if (count >= needed && (best == nullptr || count > family.at(*best))) best = &other;
  }
  return best;
}

/// Whether more of a host's neighbours are sound with just as many links, under other names, than have more.
bool has_as_many_as_neighbours(const HostMap& map, std::size_t host, const std::vector<const Build*>& fuller) {
  int balance = 0;
  for (const std::size_t other : map.neighbours(host, 1)) {
    if (fuller[other] != nullptr || name_family(map.hosts[other].name) != name_family(map.hosts[host].name)) continue;
    const std::size_t theirs = map.hosts[other].rails.size(), own = map.hosts[host].rails.size();
    balance += theirs == own ? 1 : theirs > own ? -1 : 0;
  }
  return balance > 0;
}

/// The switch port where a host's adapter should be: on the leaf that its neighbours use, and there on the port with
/// the number that the host has on its other leaves. Port 0 where only the leaf is known.
std::optional<PortRef> expected_place(const CheckContext& context, const HostMap& map, std::size_t host,
                                      std::string_view name) {
  std::map<NodeIndex, std::size_t> leaves;
  for (const std::size_t other : map.neighbours(host, 1)) {
    if (const Rail* rail = map.hosts[other].rail(name)) ++leaves[rail->leaf.node];
  }
  if (leaves.empty()) return std::nullopt;
  std::map<PortNumber, std::size_t> numbers;
  for (const Rail& rail : map.hosts[host].rails) ++numbers[rail.leaf.port];
  const PortRef place{most_common(leaves), most_common(numbers)};
  const Port* port = context.fabric.node(place).find_port(place.port);
  return PortRef{place.node, port != nullptr && !port->peer ? place.port : PortNumber{0}};
}

/// Whether node-silent blames what may be a leaf.
bool has_silent_leaf(const CheckContext& context) {
  return context.rules.chooses(Check::node_silent) && std::ranges::any_of(context.fabric.gaps, [&](const Gap& gap) {
           return gap.at && gap.cause == Cause::no_answer && context.tiers.of[gap.at->node] > 1 &&
                  !context.is_uplink_port(*gap.at) && context.scope.covers(*gap.at);
         });
}

Fault lacking_adapter(const CheckContext& context, const HostMap& map, std::size_t number, std::string_view name,
                      std::size_t peers, bool are_some_unnamed) {
  const RailedHost& host = map.hosts[number];
  const std::optional<PortRef> place = expected_place(context, map, number, name);
  const auto is_unnamed = [&](const Port& port) {
    return port.peer && context.fabric.node(*port.peer).kind == NodeKind::adapter &&
           !context.fabric.node(*port.peer).host();
  };
  const bool may_be_unnamed =
      place && place->port == 0 && std::ranges::any_of(context.fabric.node(*place).ports, is_unnamed);
  const bool may_be_unseen = !place && has_silent_leaf(context);
  Fault fault{.severity = may_be_unnamed || may_be_unseen ? Severity::note : Severity::warning,
              .summary = are_some_unnamed ? fmt::format("{} of {} is not found by name", name, host.name)
                                          : fmt::format("{} lacks {}", host.name, name),
              .evidence = fmt::format("{} {}", counted(peers, "comparable host has", "comparable hosts have"), name),
              .remedy = may_be_unnamed  ? "restart rdma-ndd on the host, so that it names all its adapters"
                        : may_be_unseen ? "see first to the switch that does not answer"
                        : place         ? "run 'ibdoctor host' there, and look at the cable"
                                        : "look for a leaf that is off, or has lost its uplinks",
              .kind = {.many = fmt::format("hosts lack {}{}", name, are_some_unnamed ? " (not found by name)" : ""),
                       .has_one_cause = true},
              .place = {.name = std::string(host.name), .host = std::string(host.name)}};
  for (const Rail& rail : host.rails) fault.concerns.push_back(rail.adapter);
  if (!place) {
    fault.evidence += "; no host on the same leaves has, so a whole leaf seems to be missing";
  } else if (place->port != 0) {
    fault.at = place;
    fault.evidence += "; it belongs on " + context.fabric.label(*place);
  } else {
    fault.evidence += fmt::format("; it belongs on {}{}", distinct_label(context.fabric.node(*place)),
                                  may_be_unnamed ? ", which has an adapter without a name" : "");
  }
  return fault;
}

}  // namespace

Faults check_host_missing(const CheckContext& context) {
  const std::vector<NodeIndex> unnamed = topology::unnamed_adapters(context.fabric);
  Faults faults = absent_hosts(context, unnamed);
  if (context.scope.has_chosen_rails()) return faults;

  const HostMap& map = context.host_map();
  if (map.builds.size() < 2) return faults;
  std::map<std::string, std::map<Build, std::size_t>> families;
  for (const RailedHost& host : map.hosts) ++families[name_family(host.name)][map.builds[host.build]];
  std::vector<const Build*> fuller_builds;
  fuller_builds.reserve(map.hosts.size());
  for (const RailedHost& host : map.hosts) {
    fuller_builds.push_back(
        host.rails.empty() ? nullptr : fuller_build(map.builds[host.build], families[name_family(host.name)]));
  }
  for (std::size_t number = 0; number < map.hosts.size(); ++number) {
    const Build* fuller = fuller_builds[number];
    if (fuller == nullptr || has_as_many_as_neighbours(map, number, fuller_builds)) continue;
    const RailedHost& host = map.hosts[number];
    const auto& family = families[name_family(host.name)];
    for (const std::string_view name : *fuller) {
      if (host.rail(name) != nullptr) continue;
      const bool is_named_by_link_down = context.rules.chooses(Check::link_down) &&
                                         context.lost_switches.cut_off_with(std::string(host.name)) != nullptr &&
                                         !expected_place(context, map, number, name);
      if (is_named_by_link_down) continue;
      faults.push_back(lacking_adapter(context, map, number, name, family.at(*fuller), !unnamed.empty()));
    }
  }
  return faults;
}

}  // namespace fabric_inspect::checks
