#include "sim/routing.hpp"

#include <algorithm>
#include <numeric>

#include "topology/tiers.hpp"

namespace fabric_inspect::sim {
namespace {

bool carries_data(const Port& port) { return port.peer && port.link.state == PortState::active; }

}  // namespace

Routing::Routing(const Fabric& fabric) : fabric_(fabric), ranks_(fabric.nodes.size()) {
  std::uint32_t switches = 0;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (fabric.nodes[index].is_switch()) ranks_[index] = switches++;
  }
  trunks_.resize(switches);
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    for (const Port& port : node.ports) {
      if (node.is_switch() && carries_data(port) && fabric.node(*port.peer).is_switch()) {
        trunks_[ranks_[index]].push_back({port.number, ranks_[port.peer->node]});
      }
      if (!port.address.lid) continue;
      const std::size_t end = raw(*port.address.lid) + (std::size_t{1} << port.address.lmc.value_or(0));
      owners_.resize(std::max(owners_.size(), end));
      for (std::size_t lid = raw(*port.address.lid); lid < end; ++lid) {
        if (!owners_[lid] || carries_data(port)) owners_[lid] = PortRef{index, port.number};
      }
      highest_lid_ = static_cast<Lid>(owners_.size() - 1);
    }
  }
}

std::optional<PortRef> Routing::owner(Lid lid) const {
  return raw(lid) < owners_.size() ? owners_[raw(lid)] : std::nullopt;
}

std::optional<NodeIndex> Routing::switch_of(PortRef ref) const {
  if (fabric_.node(ref).is_switch()) return ref.node;
  const Port& port = fabric_.port(ref);
  if (!carries_data(port) || !fabric_.node(*port.peer).is_switch()) return std::nullopt;
  return port.peer->node;
}

const std::vector<std::uint8_t>& Routing::hops_to(NodeIndex destination) {
  const auto [entry, is_new] = hops_.try_emplace(destination, trunks_.size(), kNoWay);
  std::vector<std::uint8_t>& hops = entry->second;
  if (!is_new) return hops;
  std::vector<std::uint32_t> reached{ranks_[destination]};
  hops[reached.front()] = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Trunk& trunk : trunks_[reached[next]]) {
      if (hops[trunk.peer_rank] != kNoWay || hops[reached[next]] + 1 == kNoWay) continue;
      hops[trunk.peer_rank] = hops[reached[next]] + 1;
      reached.push_back(trunk.peer_rank);
    }
  }
  return hops;
}

std::optional<PortNumber> Routing::exit(NodeIndex at, Lid lid) {
  const auto target = owner(lid);
  const auto last = target ? switch_of(*target) : std::nullopt;
  if (!last) return std::nullopt;
  if (at == *last) return at == target->node ? PortNumber{0} : fabric_.port(*target).peer->port;

  const std::vector<std::uint8_t>& hops = hops_to(*last);
  const auto is_closer = [&](const Trunk& trunk) { return hops[trunk.peer_rank] < hops[ranks_[at]]; };
  const auto choices = std::ranges::count_if(trunks_[ranks_[at]], is_closer);
  if (choices == 0) return std::nullopt;
  // OpenSM does not count a switch's own LID as load, so these mostly go one way.
  if (fabric_.node(*target).is_switch() || fabric_.node(*target).is_inside_a_switch()) {
    return std::ranges::min(trunks_[ranks_[at]], {},
                            [&](const Trunk& each) { return std::pair(!is_closer(each), each.peer_rank); })
        .port;
  }
  // Neighbouring tiers go by different digits of the LID, or a spine would use only one of its uplinks.
  std::ptrdiff_t choice = raw(lid);
  if (hops[ranks_[at]] % 2 == 1) choice /= choices;
  choice %= choices;
  return std::ranges::find_if(trunks_[ranks_[at]], [&](const Trunk& each) { return is_closer(each) && choice-- == 0; })
      ->port;
}

std::optional<std::vector<PortRef>> Routing::path(PortRef from, Lid lid) {
  std::vector<PortRef> exits;
  if (!fabric_.node(from).is_switch()) exits.push_back(from);
  for (auto at = switch_of(from); at;) {
    const auto port = exit(*at, lid);
    if (!port) break;
    if (*port == 0) return exits;
    exits.push_back({*at, *port});
    const PortRef next = *fabric_.port(exits.back()).peer;
    if (!fabric_.node(next).is_switch()) return exits;
    at = next.node;
  }
  return std::nullopt;
}

bool Routing::connects(PortRef a, PortRef b) {
  if (a.node == b.node) return true;
  const auto first = switch_of(a);
  const auto last = switch_of(b);
  if (first && last) return hops_to(*first)[ranks_[*last]] != kNoWay;
  return !fabric_.node(a).is_switch() && carries_data(fabric_.port(a)) && fabric_.port(a).peer == b;
}

void Routing::grow_broadcast_tree() {
  broadcast_.resize(fabric_.nodes.size());
  const topology::Tiers tiers = topology::infer_tiers(fabric_);
  std::vector<NodeIndex> roots(fabric_.nodes.size());
  std::iota(roots.begin(), roots.end(), 0);
  std::ranges::stable_sort(roots, std::greater{}, [&](NodeIndex node) { return tiers.of[node]; });
  std::vector<bool> is_reached(fabric_.nodes.size());
  for (const NodeIndex root : roots) {
    if (is_reached[root] || !fabric_.nodes[root].is_switch()) continue;
    is_reached[root] = true;
    std::vector<PortRef> entries{{root, 0}};
    for (std::size_t next = 0; next < entries.size(); ++next) {
      const NodeIndex here = entries[next].node;
      for (const Port& port : fabric_.nodes[here].ports) {
        if (!carries_data(port) || is_reached[port.peer->node]) continue;
        if (fabric_.node(*port.peer).kind == NodeKind::adapter) broadcast_[here].push_back(port.number);
        if (!fabric_.node(*port.peer).is_switch()) continue;
        is_reached[port.peer->node] = true;
        entries.push_back(*port.peer);
      }
    }
    // From the far end, so that branches without a member are left out.
    for (; entries.size() > 1; entries.pop_back()) {
      const PortRef entry = entries.back(), parent = *fabric_.port(entry).peer;
      if (broadcast_[entry.node].empty()) continue;
      broadcast_[entry.node].push_back(entry.port);
      broadcast_[parent.node].push_back(parent.port);
    }
  }
}

std::vector<PortNumber> Routing::broadcast_ports(NodeIndex at) {
  if (broadcast_.empty()) grow_broadcast_tree();
  return broadcast_[at];
}

}  // namespace fabric_inspect::sim
