#include "tui/model/topology_index.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/text.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::tui {
namespace {

void widen(int& widest, std::string_view text) { widest = std::max(widest, static_cast<int>(display_width(text))); }

std::string host_name(const Node& adapter) {
  return adapter.host() ? std::string(*adapter.host()) : to_string(adapter.id);
}

void group_hosts(TopologyIndex& index) {
  const Topology& topology = *index.topology;
  std::unordered_map<std::string, std::vector<Slot>> slots_by_host;
  for (Slot slot = 0; slot < topology.size(); ++slot) {
    const Node& node = topology.node(slot);
    if (node.is_switch() || node.is_inside_a_switch()) continue;
    slots_by_host[topology.fabric.source == Provenance::sysfs ? index.place(topology.ports[slot]) : host_name(node)]
        .push_back(slot);
  }
  for (auto& [name, slots] : slots_by_host)
    std::ranges::sort(slots, {}, [&](Slot slot) { return index.rank(topology.ports[slot]); });
  // An adapter that loses its link leaves the fabric, so the port that served it stands in.
  for (const auto& [slot, former] : index.former_peers) {
    if (former.host && !topology.find(former.key)) slots_by_host[*former.host].push_back(slot);
  }
  for (auto& [name, slots] : slots_by_host) index.hosts.push_back({name, std::move(slots)});
  std::ranges::sort(index.hosts, natural_less, [](const Group& host) -> std::string_view { return host.name; });

  index.host_of.resize(topology.fabric.nodes.size());
  for (std::uint32_t host = 0; host < index.hosts.size(); ++host) {
    index.host_index.add(index.hosts[host].name, host);
    widen(index.widest_host, index.hosts[host].name);
    for (const Slot slot : index.hosts[host].slots) {
      if (!topology.node(slot).is_switch()) index.host_of[index.node_of(slot)] = host;
    }
  }
}

void name_nodes_and_group_switches(TopologyIndex& index) {
  const std::vector<Node>& nodes = index.topology->fabric.nodes;
  for (const Node& node : nodes) index.names.push_back(short_label(node));
  std::vector<NodeIndex> by_name(nodes.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::stable_sort(by_name, natural_less,
                           [&](NodeIndex node) -> std::string_view { return index.names[node]; });

  index.name_ranks.resize(nodes.size());
  for (std::uint32_t rank = 0; rank < by_name.size(); ++rank) {
    const NodeIndex node = by_name[rank];
    index.name_ranks[node] = rank;
    const auto [first, end] = index.topology->slots_of(node);
    if (first == end || nodes[node].is_inside_a_switch()) continue;
    const std::string last_port = index.place(index.topology->ports[end - 1]);
    widen(index.widest_port, last_port);
    if (nodes[node].is_switch()) {
      widen(index.widest_switch_port, last_port);
      Group& group = index.switches.emplace_back(Group{index.names[node], std::vector<Slot>(end - first)});
      std::iota(group.slots.begin(), group.slots.end(), first);
    }
  }
}

std::string suffix_of(const Node& node, PortNumber port) {
  const bool is_only_port = !node.is_switch() && node.ports.size() == 1 && port == 1;
  return is_only_port ? "" : ":" + std::to_string(port);
}

void name_former_peers(TopologyIndex& index, const Fabric& lost) {
  for (const Link link : lost.links()) {
    for (const auto& [near, far] : {std::pair(link.a, link.b), std::pair(link.b, link.a)}) {
      const std::optional<Slot> slot = index.topology->find(lost.key(near));
      if (!slot) continue;
      const Node& node = lost.node(far);
      FormerPeer& former = index.former_peers[*slot] = {lost.key(far), short_label(node) + suffix_of(node, far.port)};
      if (node.kind == NodeKind::adapter) former.host = host_name(node);
    }
  }
}

/// Of a link that is down, where both ends are still in sight.
std::optional<Slot> other_loose_end(const TopologyIndex& index, Slot slot) {
  const auto former = index.former_peers.find(slot);
  const auto other = former == index.former_peers.end() ? std::nullopt : index.topology->find(former->second.key);
  const auto back = other ? index.former_peers.find(*other) : index.former_peers.end();
  return back != index.former_peers.end() && back->second.key == index.topology->key(slot) ? other : std::nullopt;
}

void list_links(TopologyIndex& index) {
  const Topology& topology = *index.topology;
  index.peers.reserve(topology.size());
  const auto height = [&](Slot slot) { return std::pair(index.tiers.of[index.node_of(slot)], slot); };
  for (Slot slot = 0; slot < topology.size(); ++slot) {
    const auto peer = topology.port(slot).peer;
    index.peers.push_back(peer ? topology.find(*peer) : std::nullopt);
    const auto other = peer ? index.peers.back() : other_loose_end(index, slot);
    const bool is_listed =
        other ? height(slot) < height(*other)
              : topology.has_link(slot) || index.former_peers.contains(slot) || !topology.node(slot).is_switch();
    if (is_listed) index.links.push_back(slot);
  }
  std::ranges::sort(index.links, {}, [&](Slot slot) { return index.rank(topology.ports[slot]); });
}

}  // namespace

std::string TopologyIndex::port_suffix(PortRef port) const { return suffix_of(topology->fabric.node(port), port.port); }

std::vector<Track> Tracks::assign(const Topology& topology, const TopologyIndex* earlier) {
  std::vector<Track> tracks(topology.size());
  Slot old = 0;
  const auto has_old = [&] { return earlier != nullptr && old < earlier->topology->size(); };
  for (Slot slot = 0; slot < topology.size(); ++slot) {
    const PortKey key = topology.key(slot);
    for (; has_old() && earlier->topology->key(old) < key; ++old)
      absent_[earlier->topology->key(old)] = earlier->tracks[old];
    if (has_old() && earlier->topology->key(old) == key) {
      tracks[slot] = earlier->tracks[old++];
    } else {
      const auto known = absent_.extract(key);
      tracks[slot] = known ? known.mapped() : count_++;
    }
  }
  for (; has_old(); ++old) absent_[earlier->topology->key(old)] = earlier->tracks[old];
  return tracks;
}

TopologyIndex index_topology(std::shared_ptr<const Topology> topology, const topology::LastPeers& last_peers,
                             std::vector<Track> tracks) {
  TopologyIndex index{.topology = std::move(topology), .tracks = std::move(tracks)};
  index.tiers = topology::infer_tiers(index.topology->fabric);
  name_nodes_and_group_switches(index);
  name_former_peers(index, last_peers.lost());
  group_hosts(index);
  list_links(index);
  return index;
}

}  // namespace fabric_inspect::tui
