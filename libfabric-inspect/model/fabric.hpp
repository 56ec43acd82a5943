#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/cause.hpp"
#include "model/node.hpp"

namespace fabric_inspect {

/// Where the facts were first read. Saving a fabric does not change it.
enum class Provenance : std::uint8_t { live, demo, ibnetdiscover, sysfs, ibdiagnet, subnet_list };
constexpr auto words_of(Provenance) {
  return words("live", "demo", "ibnetdiscover", "sysfs", "ibdiagnet", "subnet_list");
}

/// Such a file lists the links that are up, and does not tell why other ports are not.
constexpr bool holds_only_cabling(Provenance source) {
  return source == Provenance::ibnetdiscover || source == Provenance::subnet_list;
}

/// Something that was not seen.
struct Gap {
  std::optional<PortRef> at;  // the last port that answered on the way; a fault in a file may have none
  Cause cause = Cause::no_answer;
  std::string detail;
  friend bool operator==(const Gap&, const Gap&) = default;
};

enum class ManagerState : std::uint8_t { not_active, discovering, standby, master };
constexpr auto words_of(ManagerState) { return words("not_active", "discovering", "standby", "master"); }

struct SubnetManager {
  PortRef at;                         // port 0 on a switch
  std::optional<ManagerState> state;  // empty where it did not answer
  std::optional<std::uint8_t> priority;
  std::optional<std::uint32_t> activity_count;
  friend bool operator==(const SubnetManager&, const SubnetManager&) = default;
};

/// A cable, or a link within a switch. `a` is the lesser end.
struct Link {
  PortRef a;
  PortRef b;
  friend auto operator<=>(const Link&, const Link&) = default;
};

/// One subnet, from whatever source. Peers are mutual, and nodes are in order of id once it is built.
struct Fabric {
  Provenance source = Provenance::live;
  std::optional<WallTime> taken_at;
  std::optional<PortRef> origin;  // the port that it was seen from; port 0 on a switch
  std::vector<Node> nodes;
  std::vector<Gap> gaps;
  std::optional<std::vector<SubnetManager>> managers;  // empty where the source cannot say
  std::vector<std::string> notes;  // for the user, on which files were joined; a snapshot does not keep them

  ServiceLevels service_levels{};  // like the switches' lane tables

  const Node& node(PortRef ref) const { return nodes[ref.node]; }
  const Port& port(PortRef ref) const { return *nodes[ref.node].find_port(ref.port); }
  Port& port(PortRef ref) { return *nodes[ref.node].find_port(ref.port); }

  std::optional<NodeIndex> find(NodeId id) const;
  PortKey key(PortRef ref) const { return {node(ref).id, ref.port}; }
  /// Nothing where the node or the port is not there. `likely` is an index to try first.
  std::optional<PortRef> find_port(PortKey key, NodeIndex likely = 0) const;

  /// Each link once, in order.
  std::vector<Link> links() const;

  /// Of the link at a port: the slower of what its two ends report, since they are read at different times.
  ReportedRate reported_rate(PortRef end) const;
  std::optional<LinkRate> rate(PortRef end) const { return reported_rate(end).whole(); }

  /// Whether it lies within a switch, and so is no cable: to an aggregation node or a router, or between the chips of
  /// a Quantum-3, which only management links join.
  bool is_internal(Link link) const;
  /// Whether the port has a link, and that is no internal one.
  bool has_cable(PortRef end) const;

  /// "leaf01 port 3", or "leaf01" for port 0.
  std::string label(PortRef ref) const;

  /// A healthy subnet has one.
  std::vector<SubnetManager> masters() const;

  /// Whether everything that was asked for was seen. What a device lacks by design is not missing.
  bool is_complete() const;

  /// Joins two ports, adding them where they are new.
  void connect(PortRef a, PortRef b);
};

/// A port of `known` as a port of `other`, which is often the very same fabric.
inline std::optional<PortRef> same_port_in(const Fabric& other, const Fabric& known, PortRef port) {
  return &other == &known ? port : other.find_port(known.key(port), port.node);
}

/// "leaf01 port 3: the link is up, but ...".
std::string describe(const Fabric& fabric, const Gap& gap);

/// Gives each port the peer that `new_peer` makes of its present one. Frozen ports stay so unless one changes.
void change_peers(Fabric& fabric, auto new_peer) {
  for (Node& node : fabric.nodes) {
    for (std::size_t i = 0; i < node.ports.size(); ++i) {
      const std::optional<PortRef> old = std::as_const(node).ports[i].peer;
      const std::optional<PortRef> now = old ? new_peer(*old) : old;
      if (now != old) node.ports[i].peer = now;
    }
  }
}

/// Keeps the given nodes, in the given order, and renumbers every reference. Links, gaps and managers of the others
/// go with them. Returns each old index's new one.
std::vector<std::optional<NodeIndex>> keep_nodes(Fabric& fabric, std::span<const NodeIndex> kept);

/// The last step of building a Fabric: puts nodes, gaps and managers in their stable order.
void sort_fabric(Fabric& fabric);

}  // namespace fabric_inspect
