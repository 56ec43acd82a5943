#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::sim {

/// What a subnet manager would set up: shortest paths over active links, spread by destination LID. It works them out
/// as they are asked for, so it is stale once the fabric changes.
class Routing {
 public:
  explicit Routing(const Fabric& fabric);

  /// The port that answers at a LID; any port of a switch.
  std::optional<PortRef> owner(Lid lid) const {
    return raw(lid) < targets_.size() ? targets_[raw(lid)].owner : std::nullopt;
  }
  Lid highest_lid() const { return highest_lid_; }

  /// A switch's entry for a LID: 0 for its own, nothing where there is no way.
  std::optional<PortNumber> exit(NodeIndex at, Lid lid) {
    if (raw(lid) >= targets_.size() || targets_[raw(lid)].last == kNoSwitch) return std::nullopt;
    const Target& target = targets_[raw(lid)];
    if (ranks_[at] == target.last) return target.last_exit;
    // OpenSM does not count a switch's own LID as load, so these mostly go one way.
    if (target.is_of_a_switch) {
      const PortNumber port = way_to_first_switch(ranks_[at], target.last);
      return port != 0 ? std::optional(port) : std::nullopt;
    }
    if (ranks_[at] != ways_.from || target.last != ways_.to) find_ways(ranks_[at], target.last);
    const auto choices = static_cast<unsigned>(ways_.ports.size());
    if (choices == 0) return std::nullopt;
    // Neighbouring tiers go by different digits of the LID, or a spine would use only one of its uplinks.
    return ways_.ports[(ways_.has_odd_length ? raw(lid) / choices : raw(lid)) % choices];
  }

  /// The ports that a packet leaves by. Nothing where it does not arrive.
  std::optional<std::vector<PortRef>> path(PortRef from, Lid lid);

  bool connects(PortRef a, PortRef b);
  /// The same for the owner of a LID, which there must be.
  bool leads_to(PortRef from, Lid lid);
  /// A switch's part of a tree that joins all adapters, as for IPoIB's broadcast group. Its root is a central switch.
  std::vector<PortNumber> broadcast_ports(NodeIndex at);

 private:
  using Rank = std::uint32_t;  // of a switch, among the switches
  static constexpr Rank kNoSwitch = UINT32_MAX;
  static constexpr std::uint8_t kNoWay = UINT8_MAX;

  /// The switch that a port belongs to, or has an active link to.
  std::optional<NodeIndex> switch_of(PortRef ref) const;
  /// By rank.
  const std::vector<std::uint8_t>& hops_to(Rank destination) {
    if (hops_[destination].empty()) count_hops_around(destination);
    return hops_[destination];
  }
  void count_hops_around(Rank destination);
  void find_ways(Rank from, Rank to);
  /// 0 where there is none.
  PortNumber way_to_first_switch(Rank from, Rank to);

  void grow_broadcast_tree();

  struct Trunk {
    PortNumber port;
    Rank peer;
  };

  struct Target {
    std::optional<PortRef> owner;
    Rank last = kNoSwitch;  // the last switch on the way
    PortNumber last_exit = 0;
    bool is_of_a_switch = false;
  };

  /// The ports of one switch that lead closer to another. LIDs in a row mostly lie behind the same one.
  struct Ways {
    Rank from = kNoSwitch, to = kNoSwitch;
    std::vector<PortNumber> ports;
    bool has_odd_length = false;
  };

  const Fabric& fabric_;
  std::vector<Target> targets_;  // by LID
  Lid highest_lid_{};
  std::vector<Rank> ranks_;                         // by node
  std::vector<std::vector<Trunk>> trunks_;          // by rank
  std::vector<std::vector<std::uint8_t>> hops_;     // by rank; empty until it is needed
  std::vector<std::vector<Trunk>> trunks_by_peer_;  // the same; empty until it is needed
  Ways ways_;
  std::vector<std::vector<PortNumber>> broadcast_;  // by node
};

}  // namespace fabric_inspect::sim
