#include "checks/fabric/check_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "checks/fabric/lost_cables.hpp"
#include "model/naming.hpp"
#include "model/panel.hpp"
#include "model/shared_lids.hpp"
#include "topology/cables.hpp"

namespace fabric_inspect::checks {

CheckContext::CheckContext(const Evidence& evidence, const FabricQuestion& asked)
    : now(evidence.now),
      fabric(now.fabric),
      earlier(evidence.earlier),
      lost(evidence.last_peers.lost()),
      question(asked),
      plan(asked.plan.get()),
      plan_check(plan != nullptr ? diff::check_plan(*plan, fabric) : diff::PlanCheck{}),
      rules(question.rules),
      census(now),
      held(census.held),
      scope(fabric, question.selector),
      tiers(topology::infer_tiers(fabric)),
      is_excerpt(topology::is_excerpt(fabric)),
      lost_switches(is_excerpt ? LostSwitches() : LostSwitches(fabric, lost)),
      last_peers_(evidence.last_peers) {
  find_cables();
  find_readings();
  lost_cables_ = pair_lost_cables(*this);
}

void CheckContext::find_cables() {
  votes_.resize(tiers.height + 1);
  const std::vector<topology::Cable> all = topology::cables_of(fabric, tiers);
  cables.reserve(all.size());
  for (const auto [lower, upper] : all) {
    const Link link = fabric.node(lower).is_switch() ? Link{lower, upper} : Link{upper, lower};
    cables.push_back(link);
    for (const PortRef end : {link.a, link.b})
      ++votes_[tiers.of[end.node]][end.port][static_cast<std::size_t>(role(end))];
  }
  for (NodeIndex node = 0; node < fabric.nodes.size() && fabric.source == Provenance::sysfs; ++node) {
    for (const Port& port : fabric.nodes[node].ports) cables.push_back({{node, port.number}, {node, port.number}});
  }
}

void CheckContext::find_readings() {
  std::size_t count = 0;
  for (const Node& node : fabric.nodes) {
    first_readings_.push_back(count);
    count += node.ports.empty() ? 1 : node.ports.back().number + 1U;
  }
  readings_.resize(count);
  if (!held.has(ReadingKind::counters)) return;
  const SharedLids shared(fabric);
  for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
    if (fabric.source != Provenance::sysfs && shared.concerns(fabric.nodes[node])) continue;
    for (const Port& port : fabric.nodes[node].ports) {
      const PortRef here{node, port.number};
      PortReadings& read = readings_[index_of(here)];
      const std::optional<CounterReading> latest = now.counters(here);
      if (!latest) continue;
      read.is_read = true;
      read.has_errors = fabric_inspect::has_errors(latest->values);
      for (std::uint16_t each = 0; each < earlier.size() && read.earlier == PortReadings::kNone; ++each) {
        const std::optional<PortRef> there = same_port_in(earlier[each]->fabric, fabric, here);
        const std::optional<WallTime> read_at = there ? earlier[each]->counters_read_at(*there) : std::nullopt;
        if (!read_at || *read_at >= latest->read_at) continue;
        read.earlier = each;
        watched = std::min<Duration>(latest->read_at - *read_at, watched.value_or(Duration::max()));
      }
    }
  }
}

std::optional<CounterReading> CheckContext::earlier_counters(PortRef port) const {
  const std::uint16_t which = readings_[index_of(port)].earlier;
  if (which == PortReadings::kNone) return std::nullopt;
  if (which == PortReadings::kOwnSweep) return *fabric.port(port).extras->earlier_counters;
  return earlier[which]->counters(*same_port_in(earlier[which]->fabric, fabric, port));
}

std::optional<CheckContext> CheckContext::within_own_sweeps() const {
  std::optional<CheckContext> narrowed;
  if (!watched) return narrowed;
  for (const Link cable : cables) {
    for (const PortRef end : {cable.a, cable.b}) {
      const Reading<CounterReading>& own = fabric.port(end).extras->earlier_counters;
      if (!own || !has_earlier_counters(end) || earlier_counters(end)->read_at >= own->read_at) continue;
      if (!narrowed) narrowed.emplace(*this);
      narrowed->readings_[index_of(end)].earlier = PortReadings::kOwnSweep;
    }
  }
  return narrowed;
}

LinkRole CheckContext::role(PortRef cabled) const {
  const unsigned here = tiers.of[cabled.node];
  const unsigned there = here == 0 ? 0 : tiers.of[fabric.port(cabled).peer->node];
  if (there == 0) return LinkRole::host;
  if (here == there) return LinkRole::level;
  return here < there ? LinkRole::up : LinkRole::down;
}

const HostMap& CheckContext::host_map() const {
  if (!host_map_) host_map_ = std::make_shared<HostMap>(fabric);
  return *host_map_;
}

std::optional<PortRef> CheckContext::far_end(PortRef ref) const {
  if (const auto paired = lost_cables_.find(ref); paired != lost_cables_.end()) return paired->second;
  const Port* port = fabric.node(ref).find_port(ref.port);
  return port != nullptr ? port->peer : std::nullopt;
}

std::vector<PortRef> CheckContext::uplinks(NodeIndex of_switch) const {
  std::vector<PortRef> ports;
  for (const Port& port : fabric.nodes[of_switch].ports) {
    if (port.peer && role({of_switch, port.number}) == LinkRole::up) ports.push_back({of_switch, port.number});
  }
  return ports;
}

/// Where no switch of the tier has a known peer on this port, as when all lead to one silent spine, the next counts.
CheckContext::Votes CheckContext::votes_at(PortRef ref) const {
  const std::array<Votes, 256>& by_port = votes_[tiers.of[ref.node]];
  const auto is_cast = [](const Votes& votes) { return votes != Votes{}; };
  if (const auto* above = std::find_if(by_port.begin() + ref.port, by_port.end(), is_cast); above != by_port.end())
    return *above;
  const auto below = std::find_if(by_port.rbegin(), by_port.rend(), is_cast);
  return below == by_port.rend() ? Votes{} : *below;
}

bool CheckContext::is_uplink_port(PortRef ref) const {
  if (const auto peer = last_peer(ref); peer && !lost.node(*peer).is_switch()) return false;
  const auto [host, up, down, level] = votes_at(ref);
  return up > host + down + level;
}

/// Of a number on which no switch of the tier has a cable: by the nearest that one has. Between hosts and uplinks, by
/// whether such ports would make the hosts as many as the uplinks.
bool CheckContext::is_among_hosts_ports(PortRef ref) const {
  const std::array<Votes, 256>& by_port = votes_[tiers.of[ref.node]];
  const auto is_cast = [&](int port) { return port > 0 && port < 256 && by_port[port] != Votes{}; };
  const auto is_of_host = [&](int port) {
    return is_cast(port) && 2 * by_port[port][0] >= std::reduce(by_port[port].begin(), by_port[port].end());
  };
  int below = ref.port, above = ref.port;
  while (below > 0 && !is_cast(below)) --below;
  while (above < 256 && !is_cast(above)) ++above;
  if (!is_cast(below) || !is_cast(above) || is_of_host(below) == is_of_host(above))
    return is_of_host(below) || is_of_host(above);
  int hosts = 0, others = 0;
  for (int port = 1; port < 256; ++port) {
    if (is_cast(port)) ++(is_of_host(port) ? hosts : others);
  }
  if (hosts + above - below - 1 == others) return true;
  return is_of_host(below) ? ref.port - below < above - ref.port : above - ref.port < ref.port - below;
}

bool CheckContext::faces_a_switch(PortRef ref) const {
  if (const auto peer = last_peer(ref)) return lost.node(*peer).is_switch();
  const std::span<const Port> ports = fabric.node(ref).ports;
  const auto hosts = std::ranges::count_if(
      ports, [&](const Port& port) { return port.peer && fabric.node(*port.peer).kind == NodeKind::adapter; });
  const auto cables = std::ranges::count_if(ports, [](const Port& port) { return port.peer.has_value(); });
  // A spine may have a host or two, such as the subnet manager's.
  const bool is_spine = tiers.of[ref.node] > 1 && 2 * hosts < cables;
  if (is_spine && (hosts == 0 || votes_[tiers.of[ref.node]][ref.port] == Votes{})) return true;
  return !is_among_hosts_ports(ref);
}

std::string CheckContext::ends(PortRef ref) const {
  const Port* port = fabric.node(ref).find_port(ref.port);
  return port != nullptr && port->peer ? fmt::format("{} <-> {}", fabric.label(ref), fabric.label(*port->peer))
                                       : fabric.label(ref);
}

Skipped CheckContext::skipped(SkipCause cause, std::string detail) const {
  return {cause, holds_only_cabling(fabric.source) ? "a dump holds only the cabling" : std::move(detail)};
}

Place place_of(const Fabric& fabric, PortRef ref) {
  const Node& node = fabric.node(ref);
  return {.node = node.id,
          .port = ref.port == 0 ? std::nullopt : std::optional(ref.port),
          .name = node.label(),
          .host = std::string(node.host().value_or("")),
          .brief = node.kind == NodeKind::adapter ? "" : short_label(node),
          .label = panel_label(node, ref.port),
          .serial = module_serial(node, ref.port)};
}

std::string name_family(std::string_view host) {
  std::string family;
  for (const char letter : host) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit || !family.ends_with('#')) family += is_digit ? '#' : letter;
  }
  return family;
}

}  // namespace fabric_inspect::checks
