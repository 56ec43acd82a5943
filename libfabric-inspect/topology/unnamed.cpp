#include "topology/unnamed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::topology {

std::vector<NodeIndex> unnamed_adapters(const Fabric& fabric) {
  std::vector<NodeIndex> unnamed;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (fabric.nodes[index].kind == NodeKind::adapter && !fabric.nodes[index].host()) unnamed.push_back(index);
  }
  return unnamed;
}

std::string describe_place(const Fabric& fabric, NodeIndex adapter) {
  const Node& node = fabric.nodes[adapter];
  const auto cabled = std::ranges::find_if(node.ports, [](const Port& port) { return port.peer.has_value(); });
  return to_string(node.id) + (cabled == node.ports.end() ? " without a cable" : " at " + fabric.label(*cabled->peer));
}

std::string describe_unnamed(const Fabric& fabric, const std::vector<NodeIndex>& adapters, std::size_t most) {
  std::vector<std::string> places;
  for (std::size_t i = 0; i < std::min(adapters.size(), most); ++i)
    places.push_back(describe_place(fabric, adapters[i]));
  if (adapters.size() > most) places.push_back(fmt::format("and {} more", with_commas(adapters.size() - most)));
  return fmt::format("{} no host: {}", counted(adapters.size(), "adapter names", "adapters name"), join(places));
}

}  // namespace fabric_inspect::topology
