#include "tui/atlas.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "analysis/cables.hpp"
#include "base/text.hpp"

namespace fabric_inspect::tui {
namespace {

void widen(int& widest, std::string_view text) { widest = std::max(widest, static_cast<int>(display_width(text))); }

void add_to_host(Atlas& atlas, NodeIndex index, std::unordered_map<std::string, std::uint32_t>& known) {
  const Fabric& fabric = atlas.topology->fabric;
  const auto [first, end] = atlas.topology->slots_of(index);
  if (fabric.source == Provenance::sysfs) {
    for (Slot slot = first; slot < end; ++slot)
      atlas.hosts.push_back({atlas.place(atlas.topology->ports[slot]), {slot}});
    return;
  }
  const auto host = fabric.nodes[index].host();
  const std::string name = host ? std::string(*host) : to_string(fabric.nodes[index].id);
  const auto [entry, is_new] = known.try_emplace(name, static_cast<std::uint32_t>(atlas.hosts.size()));
  if (is_new) atlas.hosts.push_back({name});
  if (is_new && host) atlas.host_index.add(name, entry->second);
  atlas.host_of[index] = entry->second;
  for (Slot slot = first; slot < end; ++slot) atlas.hosts[entry->second].slots.push_back(slot);
}

void name_and_group_nodes(Atlas& atlas) {
  const std::vector<Node>& nodes = atlas.topology->fabric.nodes;
  for (const Node& node : nodes) atlas.names.push_back(short_label(node));
  std::vector<NodeIndex> by_name(nodes.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::stable_sort(by_name, natural_less,
                           [&](NodeIndex index) -> std::string_view { return atlas.names[index]; });

  atlas.name_ranks.resize(nodes.size());
  atlas.host_of.resize(nodes.size());
  std::unordered_map<std::string, std::uint32_t> known_hosts;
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
    } else {
      add_to_host(atlas, index, known_hosts);
    }
  }
  for (const Group& host : atlas.hosts) widen(atlas.widest_host, host.name);
}

void remember_peers(Atlas& atlas, const Atlas& earlier) {
  const auto old_slots = earlier_slots(*earlier.topology, *atlas.topology);
  for (Slot slot = 0; slot < old_slots.size(); ++slot) {
    if (!old_slots[slot] || atlas.topology->port(slot).peer) continue;
    if (const auto peer = earlier.topology->port(*old_slots[slot]).peer) {
      atlas.former_peers[slot] = {{earlier.topology->fabric.node(*peer).id, peer->port}, earlier.place(*peer)};
    }
    if (const auto known = earlier.former_peers.find(*old_slots[slot]); known != earlier.former_peers.end()) {
      atlas.former_peers[slot] = known->second;
    }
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
  atlas.tiers = infer_tiers(atlas.topology->fabric);
  name_and_group_nodes(atlas);
  if (earlier != nullptr) remember_peers(atlas, *earlier);
  list_links(atlas);
  for (Slot slot = 0; slot < atlas.topology->size(); ++slot) {
    atlas.tracks.push_back(
        tracks.try_emplace(atlas.topology->key(slot), static_cast<Track>(tracks.size())).first->second);
  }
  return atlas;
}

}  // namespace fabric_inspect::tui
