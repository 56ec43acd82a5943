// How several monitors divide one fabric, with no contact between them.
#pragma once

#include <string>
#include <string_view>

#include "model/fabric.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::topology {

/// One of `count` parts. What it has follows from GUIDs and port numbers alone, and so neither from where the fabric is
/// seen, nor from the rest of it. Shards of different releases must agree, so the division never changes.
struct Shard {
  static constexpr unsigned kMost = 64;

  unsigned number = 1;
  unsigned count = 1;

  bool is_whole() const { return count == 1; }
  /// The first shard also answers for the fabric as a whole.
  bool is_first() const { return number == 1; }

  /// A link goes by one end: the switch's, or of two switches that with the lesser GUID. The nodes may be of different
  /// fabrics, as those of a link that is down are.
  bool has_link(const Node& a, PortNumber at_a, const Node& b, PortNumber at_b) const;
  /// A port goes with its link, and without one as if it were that end. Port 0 is the node.
  bool has_port(const Fabric& fabric, PortRef ref) const;
  /// What has the port's GUID: a switch, or an adapter's port, which goes with the link of its first plane.
  bool has_device(const Fabric& fabric, PortRef ref) const;
};

/// "2/4".
std::string to_string(Shard shard);
/// Throws InputError.
Shard parse_shard(std::string_view text);

/// Keeps the ports that the shard must read. Those are its own links, and
///   - one link of each of its switches, and every plane of its adapters, to tell whether the device answers;
///   - every port without a link, since it takes both ends of a dead cable to tell that they are one.
void keep_shard(Selection& selection, const Fabric& fabric, Shard shard);

}  // namespace fabric_inspect::topology
