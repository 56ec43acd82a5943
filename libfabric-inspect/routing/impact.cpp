#include "routing/impact.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"
#include "routing/reachability.hpp"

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

  Reachability reachability(graph);
  for (const std::vector<HostNumber>& hosts : {removal.hosts, reachability.stranded_by(outage)}) {
    for (const HostNumber host : hosts)
      impact.hosts_cut_off.push_back(host_or_label(fabric.nodes[graph.hosts[host].adapter]));
  }
  sort_unique(impact.hosts_cut_off);
  const auto is_lost = [&](const SubnetManager& manager) { return lost.contains(manager.at); };
  impact.cuts_off_manager = !reachability.keeps_managers(outage) || std::ranges::any_of(fabric.masters(), is_lost) ||
                            std::ranges::any_of(graph.managers, [&](SwitchNumber at) { return outage.is_down(at); });
  for (SwitchNumber number = 0; number < graph.switches.size(); ++number) {
    const Outage::UplinkLoss loss = outage.uplink_loss(number);
    if (!outage.is_down(number) && loss.cables_lost > 0)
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

/// Of each switch: 1 for the operator's own, one more for each hop without those ports, and 0 where there is no way.
std::vector<unsigned> distances(const Fabric& fabric, const std::set<PortRef>& lost, std::optional<PortRef> from) {
  std::vector<unsigned> level(fabric.nodes.size());
  if (from && !fabric.node(*from).is_switch()) from = lost.contains(*from) ? std::nullopt : fabric.port(*from).peer;
  if (!from || !fabric.node(*from).is_switch()) return level;
  topology::SwitchGraph graph(fabric.nodes.size());
  for (const Link link : fabric.links()) {
    if (lost.contains(link.a) || !fabric.node(link.a).is_switch() || !fabric.node(link.b).is_switch()) continue;
    graph[link.a.node].push_back(link.b.node);
    graph[link.b.node].push_back(link.a.node);
  }
  topology::spread_from(graph, {from->node}, level);
  return level;
}

/// Of the two ends, the nearer is addressed: the command and its answer then have no need of the link itself.
void choose_ports(const Fabric& fabric, std::span<const PortRef> removed, const std::set<PortRef>& lost,
                  Impact& impact) {
  const std::optional<PortRef> from = operator_port(fabric, lost);
  const std::vector<unsigned> before = distances(fabric, {}, from), after = distances(fabric, lost, from);
  const auto is_removed = [&](PortRef port) { return std::ranges::count(removed, PortRef{port.node, 0}) > 0; };
  const auto can_be_asked = [&](PortRef port) { return after[port.node] != 0 && fabric.node(port).lid(); };
  for (const PortRef port : lost) {
    const PortRef peer = fabric.port(port).peer.value_or(port);
    if (peer < port) continue;
    const bool is_peer_better = can_be_asked(peer) && (!can_be_asked(port) || before[peer.node] < before[port.node]);
    if (is_peer_better || can_be_asked(port)) {
      impact.ports_to_disable.push_back(is_peer_better ? peer : port);
    } else if (!(is_removed(port) || is_removed(peer)) ||
               (from && !fabric.node(*from).is_switch() && (port == from || peer == from))) {
      impact.out_of_reach.push_back(port);
    }
  }
  std::ranges::stable_sort(impact.ports_to_disable, std::greater{}, [&](PortRef port) { return before[port.node]; });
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
