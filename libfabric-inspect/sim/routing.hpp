#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::sim {

/// What a subnet manager would set up: shortest paths over active links, spread by destination LID. It works them out
/// as they are asked for, so it is stale once the fabric changes.
class Routing {
 public:
  explicit Routing(const Fabric& fabric);

  /// The port that answers at a LID; any port of a switch.
  std::optional<PortRef> owner(Lid lid) const;
  Lid highest_lid() const { return highest_lid_; }

  /// A switch's entry for a LID: 0 for its own, nothing where there is no way.
  std::optional<PortNumber> exit(NodeIndex at, Lid lid);

  /// The ports that a packet leaves by. Nothing where it does not arrive.
  std::optional<std::vector<PortRef>> path(PortRef from, Lid lid);

  bool connects(PortRef a, PortRef b);
  /// A switch's part of a tree that joins all adapters, as for IPoIB's broadcast group. Its root is a central switch.
  std::vector<PortNumber> broadcast_ports(NodeIndex at);

 private:
  static constexpr std::uint8_t kNoWay = UINT8_MAX;

  /// The switch that a port belongs to, or has an active link to.
  std::optional<NodeIndex> switch_of(PortRef ref) const;
  /// By switch rank.
  const std::vector<std::uint8_t>& hops_to(NodeIndex destination);

  void grow_broadcast_tree();

  struct Trunk {
    PortNumber port;
    std::uint32_t peer_rank;
  };

  const Fabric& fabric_;
  std::vector<std::optional<PortRef>> owners_;  // by LID
  Lid highest_lid_{};
  std::vector<std::uint32_t> ranks_;        // of each node among the switches
  std::vector<std::vector<Trunk>> trunks_;  // by switch rank
  std::unordered_map<NodeIndex, std::vector<std::uint8_t>> hops_;
  std::vector<std::vector<PortNumber>> broadcast_;  // by node
};

}  // namespace fabric_inspect::sim
