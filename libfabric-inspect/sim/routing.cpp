#include "sim/routing.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "topology/tiers.hpp"

namespace fabric_inspect::sim {
namespace {

bool carries_data(const Port& port) { return port.peer && port.link->state == PortState::active; }

}  // namespace

Routing::Routing(const Fabric& fabric) : fabric_(fabric), ranks_(fabric.nodes.size()) {
  std::uint32_t switches = 0;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (fabric.nodes[index].is_switch()) ranks_[index] = switches++;
  }
  trunks_.resize(switches);
  hops_.resize(switches);
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    for (const Port& port : node.ports) {
      if (node.is_switch() && carries_data(port) && fabric.node(*port.peer).is_switch()) {
        trunks_[ranks_[index]].push_back({port.number, ranks_[port.peer->node]});
      }
      if (!port.address->lid) continue;
      const std::size_t end = raw(*port.address->lid) + (std::size_t{1} << port.address->lmc.value_or(0));
      targets_.resize(std::max(targets_.size(), end));
      const std::optional<NodeIndex> last = switch_of({index, port.number});
      const Target target{PortRef{index, port.number}, last ? ranks_[*last] : kNoSwitch,
                          last && !node.is_switch() ? port.peer->port : PortNumber{0},
                          node.is_switch() || node.is_inside_a_switch()};
      for (std::size_t lid = raw(*port.address->lid); lid < end; ++lid) {
        if (!targets_[lid].owner || carries_data(port)) targets_[lid] = target;
      }
      highest_lid_ = static_cast<Lid>(targets_.size() - 1);
    }
  }
}

std::optional<NodeIndex> Routing::switch_of(PortRef ref) const {
  if (fabric_.node(ref).is_switch()) return ref.node;
  const Port& port = fabric_.port(ref);
  if (!carries_data(port) || !fabric_.node(*port.peer).is_switch()) return std::nullopt;
  return port.peer->node;
}

/// One search by breadth serves 64 destinations, each with a bit of its own.
void Routing::count_hops_around(Rank destination) {
  const auto switches = static_cast<Rank>(trunks_.size());
  const Rank first = destination / 64 * 64;
  std::vector<std::uint64_t> reached(switches), frontier(switches), next(switches);
  for (Rank rank = first; rank < std::min(first + 64, switches); ++rank) {
    hops_[rank].assign(switches, kNoWay);
    next[rank] = std::uint64_t{1} << (rank - first);
  }
  for (std::uint8_t hops = 0; hops < kNoWay && std::ranges::max(next) != 0; ++hops) {
    frontier.swap(next);
    std::ranges::fill(next, 0);
    for (Rank rank = 0; rank < switches; ++rank) {
      const std::uint64_t news = frontier[rank] & ~reached[rank];
      if (news == 0) continue;
      reached[rank] |= news;
      for (std::uint64_t left = news; left != 0; left &= left - 1) hops_[first + std::countr_zero(left)][rank] = hops;
      for (const Trunk& trunk : trunks_[rank]) next[trunk.peer] |= news;
    }
  }
}

void Routing::find_ways(Rank from, Rank to) {
  const std::vector<std::uint8_t>& hops = hops_to(to);
  ways_.from = from;
  ways_.to = to;
  ways_.has_odd_length = hops[from] % 2 == 1;
  ways_.ports.resize(trunks_[from].size());
  // These are locals, since a store of a byte could change any member.
  PortNumber* end = ways_.ports.data();
  const std::uint8_t* const distances = hops.data();
  const std::uint8_t own = hops[from];
  for (const Trunk trunk : trunks_[from]) {
    *end = trunk.port;
    end += distances[trunk.peer] < own ? 1 : 0;
  }
  ways_.ports.resize(end - ways_.ports.data());
}

PortNumber Routing::way_to_first_switch(Rank from, Rank to) {
  const std::vector<std::uint8_t>& hops = hops_to(to);
  trunks_by_peer_.resize(trunks_.size());
  std::vector<Trunk>& trunks = trunks_by_peer_[from];
  if (trunks.empty()) std::ranges::stable_sort(trunks = trunks_[from], {}, &Trunk::peer);
  const auto first = std::ranges::find_if(trunks, [&](Trunk trunk) { return hops[trunk.peer] < hops[from]; });
  return first != trunks.end() ? first->port : PortNumber{0};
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
  if (first && last) return hops_to(ranks_[*first])[ranks_[*last]] != kNoWay;
  return !fabric_.node(a).is_switch() && carries_data(fabric_.port(a)) && fabric_.port(a).peer == b;
}

bool Routing::leads_to(PortRef from, Lid lid) {
  const Target& target = targets_[raw(lid)];
  const auto first = switch_of(from);
  const bool is_reached = first && target.last != kNoSwitch && hops_to(ranks_[*first])[target.last] != kNoWay;
  return is_reached || connects(from, *target.owner);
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
