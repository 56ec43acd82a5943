// Which node of one fabric is which of another.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::diff {

/// One of two fabrics that are compared. Nodes that are the same, or of which one replaced the other, have the same
/// identity. Several nodes of a port list, which has one for each port of an adapter, can share one.
struct MatchedSide {
  const Fabric& fabric;
  std::vector<NodeIndex> identity;               // by node index
  std::vector<std::vector<NodeIndex>> nodes_of;  // by identity; empty for one that this side lacks

  bool has(NodeIndex an_identity) const { return !nodes_of[an_identity].empty(); }

  /// From a port that goes by identity to this side's, where it has the node.
  std::optional<PortRef> locate(PortRef port) const;
  PortRef identify(PortRef port) const { return {identity[port.node], port.port}; }
};

struct NodeMatch {
  MatchedSide before;
  MatchedSide after;
  std::vector<bool> is_replaced;  // by identity
};

/// By GUID, then by port GUID. Of the nodes left, one replaces another that had its name, or most of its cables.
NodeMatch match_nodes(const Fabric& before, const Fabric& after);

}  // namespace fabric_inspect::diff
