#pragma once

#include <optional>
#include <unordered_map>

#include "model/fabric.hpp"

namespace fabric_inspect::saved {

/// Finds what a record is of. Files differ in whether they give a node's GUID or a port's.
class PortFinder {
 public:
  explicit PortFinder(const Fabric& fabric) : fabric_(fabric) {
    for (NodeIndex index = 0; index < fabric.nodes.size(); ++index)
      nodes_.try_emplace(fabric.nodes[index].id.guid, index);
    for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
      for (const Port& port : fabric.nodes[index].ports) {
        if (port.address->port_guid) nodes_.try_emplace(*port.address->port_guid, index);
      }
    }
  }

  /// Port 0 is the node itself.
  std::optional<PortRef> find(Guid guid, PortNumber port) const {
    const auto found = nodes_.find(guid);
    if (found == nodes_.end() || (port != 0 && fabric_.nodes[found->second].find_port(port) == nullptr))
      return std::nullopt;
    return PortRef{found->second, port};
  }

 private:
  const Fabric& fabric_;
  std::unordered_map<Guid, NodeIndex> nodes_;
};

}  // namespace fabric_inspect::saved
