#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "diff/change.hpp"
#include "support/fabric_builder.hpp"

namespace fabric_inspect::test {

/// Leaves a and b have their ports 7 and 8 cabled to spines s and t. Hosts n1 and n2 are on a, n3 and n4 on b.
struct Aisle : FabricBuilder {
  Aisle() {
    for (const char* name : {"a", "b", "s", "t"}) add_switch(name, 8);
    for (const char* leaf : {"a", "b"}) {
      cable(at(leaf, 7), at("s", leaf[0] == 'a' ? 1 : 2));
      cable(at(leaf, 8), at("t", leaf[0] == 'a' ? 1 : 2));
    }
    for (const char* host : {"n1 mlx5_0", "n2 mlx5_0"}) cable(add_adapter(host), at("a").node);
    for (const char* host : {"n3 mlx5_0", "n4 mlx5_0"}) cable(add_adapter(host), at("b").node);
  }

  PortRef at(std::string_view label, PortNumber port = 1) const { return {index_of(fabric, label), port}; }
  Node& node(std::string_view label) { return fabric.nodes[at(label).node]; }

  /// Returns the far end.
  PortRef unplug(PortRef near) {
    const PortRef far = *fabric.port(near).peer;
    for (const PortRef end : {near, far}) {
      fabric.port(end).peer.reset();
      fabric.port(end).link = LinkEnd{.state = PortState::down};
    }
    return far;
  }

  void silence(PortRef beyond) {
    unplug(beyond);
    fabric.port(beyond).link = LinkEnd{.physical_state = PhysicalState::link_up};
    fabric.gaps.push_back({beyond, Cause::no_answer});
  }

  /// What a walk from n1 finds.
  Fabric walked() const {
    Fabric seen = fabric;
    seen.origin = PortRef{4, 1};
    std::vector<NodeIndex> reached{4};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (const Port& port : seen.nodes[reached[next]].ports) {
        if (port.peer && std::ranges::count(reached, port.peer->node) == 0) reached.push_back(port.peer->node);
      }
    }
    keep_nodes(seen, reached);
    sort_fabric(seen);
    return seen;
  }
};

inline std::vector<std::string> told(const std::vector<diff::Change>& changes) {
  std::vector<std::string> lines;
  lines.reserve(changes.size());
  for (const diff::Change& change : changes) lines.push_back(std::string(word(change.kind)) + ": " + change.summary);
  return lines;
}

}  // namespace fabric_inspect::test
