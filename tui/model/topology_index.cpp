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

void group_hosts(Atlas& atlas) {
  const Topology& topology = *atlas.topology;
  std::unordered_map<std::string, std::vector<Slot>> slots_by_host;
  for (Slot slot = 0; slot < topology.size(); ++slot) {
    const Node& node = topology.node(slot);
    if (node.is_switch() || node.kind == NodeKind::aggregation) continue;
    slots_by_host[topology.fabric.source == Provenance::sysfs ? atlas.place(topology.ports[slot]) : host_name(node)]
        .push_back(slot);
  }
  for (auto& [name, slots] : slots_by_host)
    std::ranges::sort(slots, {}, [&](Slot slot) { return atlas.rank(topology.ports[slot]); });
  // An adapter that loses its link leaves the fabric, so the port that served it stands in.
  for (const auto& [slot, former] : atlas.former_peers) {
    if (former.host && !topology.find(former.key)) slots_by_host[*former.host].push_back(slot);
  }
  for (auto& [name, slots] : slots_by_host) atlas.hosts.push_back({name, std::move(slots)});
  std::ranges::sort(atlas.hosts, natural_less, [](const Group& host) -> std::string_view { return host.name; });

  atlas.host_of.resize(topology.fabric.nodes.size());
  for (std::uint32_t host = 0; host < atlas.hosts.size(); ++host) {
    atlas.host_index.add(atlas.hosts[host].name, host);
    widen(atlas.widest_host, atlas.hosts[host].name);
    for (const Slot slot : atlas.hosts[host].slots) {
      if (!topology.node(slot).is_switch()) atlas.host_of[atlas.node_of(slot)] = host;
    }
  }
}

void name_nodes_and_group_switches(Atlas& atlas) {
  const std::vector<Node>& nodes = atlas.topology->fabric.nodes;
  for (const Node& node : nodes) atlas.names.push_back(short_label(node));
  std::vector<NodeIndex> by_name(nodes.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::stable_sort(by_name, natural_less,
                           [&](NodeIndex index) -> std::string_view { return atlas.names[index]; });

  atlas.name_ranks.resize(nodes.size());
  for (std::uint32_t rank = 0; rank < by_name.size(); ++rank) {
    const NodeIndex index = by_name[rank];
    atlas.name_ranks[index] = rank;
    const auto [first, end] = atlas.topology->slots_of(index);
    if (first == end || nodes[index].kind == NodeKind::aggregation) continue;
    const std::string last_port = atlas.place(atlas.topology->ports[end - 1]);
    widen(atlas.widest_port, last_port);
    if (nodes[index].is_switch()) {
      widen(atlas.widest_switch_port, last_port);
      Group& group = atlas.switches.emplace_back(Group{atlas.names[index], std::vector<Slot>(end - first)});
      std::iota(group.slots.begin(), group.slots.end(), first);
    }
  }
}

void remember_peers(Atlas& atlas, const Atlas& earlier) {
  const auto old_slots = monitor::earlier_slots(*earlier.topology, *atlas.topology);
  for (Slot slot = 0; slot < old_slots.size(); ++slot) {
    if (!old_slots[slot] || atlas.topology->port(slot).peer) continue;
    std::optional<FormerPeer> former;
    if (const auto known = earlier.former_peers.find(*old_slots[slot]); known != earlier.former_peers.end())
      former = known->second;
    if (const auto peer = earlier.topology->port(*old_slots[slot]).peer) {
      const Node& node = earlier.topology->fabric.node(*peer);
      former = {{node.id, peer->port}, earlier.place(*peer)};
      if (node.kind == NodeKind::adapter) former->host = host_name(node);
    }
    // A cable that was moved is not down.
    const auto moved = former ? atlas.topology->find(former->key) : std::nullopt;
    if (former && !(moved && atlas.topology->port(*moved).peer)) atlas.former_peers[slot] = std::move(*former);
  }
}

/// Of a link that is down, where both ends are still in sight.
std::optional<Slot> other_loose_end(const Atlas& atlas, Slot slot) {
  const auto former = atlas.former_peers.find(slot);
  const auto other = former == atlas.former_peers.end() ? std::nullopt : atlas.topology->find(former->second.key);
  const auto back = other ? atlas.former_peers.find(*other) : atlas.former_peers.end();
  return back != atlas.former_peers.end() && back->second.key == atlas.topology->key(slot) ? other : std::nullopt;
}

void list_links(Atlas& atlas) {
  const Topology& topology = *atlas.topology;
  const auto height = [&](Slot slot) { return std::pair(atlas.tiers.of[atlas.node_of(slot)], slot); };
  for (Slot slot = 0; slot < topology.size(); ++slot) {
    const auto peer = topology.port(slot).peer;
    atlas.peers.push_back(peer ? topology.find(*peer) : std::nullopt);
    const auto other = peer ? atlas.peers.back() : other_loose_end(atlas, slot);
    const bool is_listed =
        other ? height(slot) < height(*other)
              : topology.has_link(slot) || atlas.former_peers.contains(slot) || !topology.node(slot).is_switch();
    if (is_listed) atlas.links.push_back(slot);
  }
  std::ranges::sort(atlas.links, {}, [&](Slot slot) { return atlas.rank(topology.ports[slot]); });
}

}  // namespace

std::string Atlas::port_suffix(PortRef port) const {
  const Node& node = topology->fabric.node(port);
  const bool is_only_port = !node.is_switch() && node.ports.size() == 1 && port.port == 1;
  return is_only_port ? "" : ":" + std::to_string(port.port);
}

Atlas make_atlas(std::shared_ptr<const Topology> topology, const Atlas* earlier, std::map<PortKey, Track>& tracks) {
  Atlas atlas{std::move(topology)};
  atlas.tiers = topology::infer_tiers(atlas.topology->fabric);
  name_nodes_and_group_switches(atlas);
  if (earlier != nullptr) remember_peers(atlas, *earlier);
  group_hosts(atlas);
  list_links(atlas);
  for (Slot slot = 0; slot < atlas.topology->size(); ++slot) {
    atlas.tracks.push_back(
        tracks.try_emplace(atlas.topology->key(slot), static_cast<Track>(tracks.size())).first->second);
  }
  return atlas;
}

}  // namespace fabric_inspect::tui
