// Names, groups and orders that hold as long as the topology does.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/host_list.hpp"
#include "monitor/frame.hpp"
#include "topology/last_peers.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::tui {

using monitor::Event;
using monitor::EventKind;
using monitor::Frame;
using monitor::Sample;
using monitor::Slot;
using monitor::Sweep;
using monitor::Topology;

/// A port's number in all that is remembered of it. Unlike a Slot, it outlasts changes of topology.
using Track = std::uint32_t;

/// The watched ports of a host or a switch.
struct Group {
  std::string name;
  std::vector<Slot> slots;
};

struct FormerPeer {
  PortKey key;
  std::string name;
  std::optional<std::string> host;
};

struct TopologyIndex {
  std::shared_ptr<const Topology> topology;
  topology::Tiers tiers;

  std::vector<std::string> names;                     // by node
  std::vector<std::uint32_t> name_ranks;              // by node
  std::vector<std::optional<std::uint32_t>> host_of;  // by node

  std::vector<Group> hosts;     // by name; an adapter that names no host stands alone
  std::vector<Group> switches;  // by name
  jobs::HostIndex host_index;
  std::vector<Slot> links;  // the lower end of each, and ports that have lost theirs

  std::vector<std::optional<Slot>> peers;  // by slot, where watched
  std::vector<Track> tracks;               // by slot
  std::map<Slot, FormerPeer> former_peers;

  int widest_host = 0;
  int widest_switch_port = 0;
  int widest_port = 0;

  NodeIndex node_of(Slot slot) const { return topology->ports[slot].node; }
  /// ":12", or nothing on an adapter that has one port.
  std::string port_suffix(PortRef port) const;
  /// "leaf01:12", "node01 mlx5_0".
  std::string place(PortRef port) const { return names[port.node] + port_suffix(port); }
  /// For sorting ports by name.
  double rank(PortRef port) const { return name_ranks[port.node] * 256.0 + port.port; }
};

/// Gives each port its Track.
class Tracks {
 public:
  std::size_t size() const { return count_; }
  /// By slot. `earlier` is the index that was made last, or null.
  std::vector<Track> assign(const Topology& topology, const TopologyIndex* earlier);

 private:
  Track count_ = 0;
  std::map<PortKey, Track> absent_;  // of the ports that have left, and may return
};

TopologyIndex index_topology(std::shared_ptr<const Topology> topology, const topology::LastPeers& last_peers,
                             std::vector<Track> tracks);

}  // namespace fabric_inspect::tui
