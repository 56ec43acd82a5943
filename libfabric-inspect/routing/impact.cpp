#include "routing/impact.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"
#include "routing/multicast.hpp"
#include "routing/reachability.hpp"
#include "routing/route_sweep.hpp"
#include "routing/route_trace.hpp"

namespace fabric_inspect::routing {

namespace {

/// The ports that go down, with both ends of each link.
std::set<PortRef> ports_lost(const Fabric& fabric, std::span<const PortRef> removed) {
  std::set<PortRef> lost;
  for (const PortRef place : removed) {
    for (const Port& port : fabric.node(place).ports) {
      if (place.port == 0 ? !port.peer : port.number != place.port) continue;
      lost.insert({place.node, port.number});
      if (port.peer) lost.insert(*port.peer);
    }
  }
  return lost;
}

/// A link between switches that is up, but carries no data. One in Init is no spare.
bool is_idle(const Fabric& fabric, Link link) {
  return fabric.node(link.a).is_switch() && fabric.node(link.b).is_switch() &&
         (!next_switch(fabric, link.a) || !next_switch(fabric, link.b));
}

/// Of each switch: 1 for the port's own, one more for each hop without the lost ports, and 0 where there is no way.
std::vector<unsigned> distances(const Fabric& fabric, const std::set<PortRef>& lost, std::optional<PortRef> from) {
  std::vector<unsigned> level(fabric.nodes.size());
  if (from && !fabric.node(*from).is_switch()) from = lost.contains(*from) ? std::nullopt : fabric.port(*from).peer;
  if (!from || !fabric.node(*from).is_switch()) return level;
  topology::SwitchGraph graph(fabric.nodes.size());
  for (const Link link : fabric.links()) {
    if (lost.contains(link.a) || !next_switch(fabric, link.a) || !next_switch(fabric, link.b)) continue;
    graph[link.a.node].push_back(link.b.node);
    graph[link.b.node].push_back(link.a.node);
  }
  topology::spread_from(graph, {from->node}, level);
  return level;
}

/// Whether a port loses its way to most of the hosts' ports that keep their links.
bool is_stranded(const Fabric& fabric, const std::set<PortRef>& lost, PortRef port) {
  const std::vector<unsigned> before = distances(fabric, {}, port), after = distances(fabric, lost, port);
  std::size_t staying = 0, reached = 0;
  for (const PortRef end : host_ports(fabric)) {
    const std::optional<PortRef> peer = fabric.port(end).peer;
    if (!peer || lost.contains(end) || before[peer->node] == 0) continue;
    ++staying;
    reached += after[peer->node] != 0 ? 1U : 0U;
  }
  return 2 * reached < staying;
}

void judge_outage(const Fabric& fabric, std::span<const PortRef> removed, const std::set<PortRef>& lost,
                  Impact& impact) {
  const OutageGraph graph(fabric);
  Outage outage(graph);
  Removal removal;
  for (const PortRef place : removed) {
    if (place.port == 0) removal.switches.push_back(*graph.number_of[place.node]);
  }
  for (const PortRef port : lost) {
    const std::optional<PortRef> peer = fabric.port(port).peer;
    if (!peer || !fabric.has_cable(port)) continue;
    if (const auto host = graph.host_of[port.node]) removal.hosts.push_back(*host);
    const auto here = graph.number_of[port.node], there = graph.number_of[peer->node];
    if (here && there && *here < *there) outage.cut_cable(*here, *there);
  }
  outage.push(removal);
  const Outage asked = outage;
  for (const Link link : fabric.links()) {
    if (is_idle(fabric, link) && !lost.contains(link.a) && fabric.has_cable(link.a))
      outage.cut_cable(*graph.number_of[link.a.node], *graph.number_of[link.b.node]);
  }

  Reachability reachability(graph);
  for (const std::vector<HostNumber>& hosts : {removal.hosts, reachability.stranded_by(outage)}) {
    for (const HostNumber host : hosts)
      impact.hosts_cut_off.push_back(host_or_label(fabric.nodes[graph.hosts[host].adapter]));
  }
  sort_unique(impact.hosts_cut_off);
  const auto is_lost = [&](const SubnetManager& manager) {
    return lost.contains(manager.at) || is_stranded(fabric, lost, manager.at);
  };
  impact.cuts_off_manager = !reachability.keeps_managers(outage) || std::ranges::any_of(fabric.masters(), is_lost) ||
                            std::ranges::any_of(graph.managers, [&](SwitchNumber at) { return outage.is_down(at); });
  for (SwitchNumber number = 0; number < graph.switches.size(); ++number) {
    const Outage::UplinkLoss loss = outage.uplink_loss(number);
    if (!outage.is_down(number) && asked.uplink_loss(number).cables_lost > 0)
      impact.uplinks.push_back({graph.switches[number].node, loss.cables - loss.cables_lost, loss.cables});
  }
}

/// Where the commands will be typed: the origin, else a master subnet manager, else any host that stays.
std::optional<PortRef> operator_port(const Fabric& fabric, const std::set<PortRef>& lost) {
  if (fabric.origin) return fabric.origin;
  if (const auto masters = fabric.masters(); !masters.empty()) return masters.front().at;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (fabric.nodes[index].kind != NodeKind::adapter) continue;
    for (const Port& port : fabric.nodes[index].ports) {
      if (port.peer && !lost.contains({index, port.number})) return PortRef{index, port.number};
    }
  }
  return std::nullopt;
}

/// From the operator to a switch, by the links that stay.
std::vector<PortNumber> directed_route(const Fabric& fabric, const std::set<PortRef>& lost,
                                       const std::vector<unsigned>& level, PortRef from, NodeIndex to) {
  std::vector<PortNumber> route;
  for (NodeIndex here = to; level[here] > 1;) {
    const auto back = std::ranges::find_if(fabric.nodes[here].ports, [&](const Port& port) {
      const PortRef exit{here, port.number};
      return next_switch(fabric, exit) && !lost.contains(exit) && level[port.peer->node] == level[here] - 1;
    });
    route.push_back(back->peer->port);
    here = back->peer->node;
  }
  if (!fabric.node(from).is_switch()) route.push_back(from.port);
  std::ranges::reverse(route);
  return route;
}

/// Of the two ends, the nearer is addressed: the command and its answer then have no need of the link itself.
void choose_ports(const Fabric& fabric, std::span<const PortRef> removed, const std::set<PortRef>& lost,
                  Impact& impact) {
  const std::optional<PortRef> from = impact.operator_port = operator_port(fabric, lost);
  impact.cuts_off_operator = from && is_stranded(fabric, lost, *from);
  const std::vector<unsigned> before = distances(fabric, {}, from), after = distances(fabric, lost, from);
  const auto is_removed = [&](PortRef port) { return std::ranges::count(removed, PortRef{port.node, 0}) > 0; };
  const auto goes_with_removal = [&](PortRef port) { return is_removed(port) || !fabric.node(port).is_switch(); };
  const auto can_be_asked = [&](PortRef port) {
    return !impact.cuts_off_operator && after[port.node] != 0 && fabric.node(port).lid();
  };
  for (const PortRef port : lost) {
    const PortRef peer = fabric.port(port).peer.value_or(port);
    if (peer < port) continue;
    const bool is_peer_better = can_be_asked(peer) && (!can_be_asked(port) || before[peer.node] < before[port.node]);
    if (is_peer_better || can_be_asked(port)) {
      impact.ports_to_disable.push_back(is_peer_better ? peer : port);
    } else if (impact.cuts_off_operator || !goes_with_removal(port) || !goes_with_removal(peer)) {
      impact.out_of_reach.push_back(port);
    }
  }
  std::ranges::stable_sort(impact.ports_to_disable, std::greater{}, [&](PortRef port) { return before[port.node]; });

  // A directed route means another switch on any other host, so it is given only where the host is certain.
  if (!fabric.origin) return;
  const auto is_lost = [&](PortRef source, PortRef target) {
    return std::ranges::any_of(trace_route(fabric, source, target).hops,
                               [&](PortRef hop) { return lost.contains(hop); });
  };
  for (const PortRef port : impact.ports_to_disable) {
    if (is_lost(*from, {port.node, 0}) || is_lost({port.node, 0}, *from))
      impact.directed_routes[port.node] = directed_route(fabric, lost, after, *from, port.node);
  }
}

}  // namespace

Impact find_impact(const Fabric& fabric, std::span<const PortRef> removed, std::span<const PortRef> ends,
                   std::span<const jobs::Job> running) {
  const std::set<PortRef> lost = ports_lost(fabric, removed);
  const std::array links{std::vector(lost.begin(), lost.end())};
  Impact impact{.use = std::move(find_link_users(fabric, links, ends, running).front())};
  judge_outage(fabric, removed, lost, impact);
  choose_ports(fabric, removed, lost, impact);

  const jobs::HostIndex cut_off(impact.hosts_cut_off);
  for (const jobs::Job& job : running) {
    const bool suffers =
        std::ranges::any_of(job.hosts, [&](const std::string& host) { return cut_off.contains(host); });
    if (suffers && std::ranges::count(impact.use.jobs, job.id, &jobs::Job::id) == 0) impact.use.jobs.push_back(job);
  }
  return impact;
}

}  // namespace fabric_inspect::routing
