#include "topology/cables.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::topology {

std::vector<Cable> cables_of(const Fabric& fabric, const Tiers& tiers) {
  std::vector<Cable> cables;
  const std::vector<Link> links = fabric.links();
  cables.reserve(links.size());
  for (const Link link : links) {
    if (fabric.is_internal(link)) continue;
    cables.push_back(tiers.of[link.b.node] < tiers.of[link.a.node] ? Cable{link.b, link.a} : Cable{link.a, link.b});
  }
  return cables;
}

std::vector<NodeIndex> display_order(const Fabric& fabric, const Tiers& tiers) {
  std::vector<std::string> labels(fabric.nodes.size());
  std::ranges::transform(fabric.nodes, labels.begin(), &Node::label);
  std::vector<NodeIndex> order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](NodeIndex a, NodeIndex b) {
    return tiers.of[a] != tiers.of[b] ? tiers.of[a] < tiers.of[b] : natural_less(labels[a], labels[b]);
  });
  return order;
}

std::vector<Cable> cables_in_display_order(const Fabric& fabric, const Tiers& tiers) {
  const std::vector<NodeIndex> order = display_order(fabric, tiers);
  std::vector<NodeIndex> ranks(order.size());
  for (NodeIndex rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  std::vector<Cable> cables = cables_of(fabric, tiers);
  for (Cable& cable : cables) {
    if (ranks[cable.upper.node] < ranks[cable.lower.node]) std::swap(cable.lower, cable.upper);
  }
  std::ranges::sort(cables, {}, [&](Cable cable) { return PortRef{ranks[cable.lower.node], cable.lower.port}; });
  return cables;
}

}  // namespace fabric_inspect::topology
