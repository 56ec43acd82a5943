#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::routing {

/// Numbers all ports of a fabric from 0, so that a vector can hold something for each. Port 0 has a number too.
class PortIndex {
 public:
  explicit PortIndex(const Fabric& fabric) {
    for (const Node& node : fabric.nodes)
      first_.push_back(first_.back() + (node.ports.empty() ? 1U : node.ports.back().number + 1U));
  }

  std::uint32_t size() const { return first_.back(); }
  /// A forwarding table may name a port that its switch lacks.
  bool contains(PortRef port) const { return (*this)(port) < first_[port.node + 1]; }
  std::uint32_t operator()(PortRef port) const { return first_[port.node] + port.port; }
  PortRef port_at(std::uint32_t number) const {
    const auto node = static_cast<NodeIndex>(std::ranges::upper_bound(first_, number) - first_.begin() - 1);
    return {node, static_cast<PortNumber>(number - first_[node])};
  }

 private:
  std::vector<std::uint32_t> first_{0};  // by node, and one more
};

}  // namespace fabric_inspect::routing
