#include "support/current_clusters.hpp"

#include <fmt/format.h>

#include "sim/builder.hpp"

namespace fabric_inspect::sim {

Fabric planar_cluster() {
  constexpr unsigned hosts = 6;
  Builder builder(Guid{0x9C63'C003'0000'0000});
  for (unsigned number = 1; number <= hosts; ++number) builder.add(kConnectX8, fmt::format("xdr{:02} mlx5_0", number));
  std::vector<NodeIndex> chips;
  for (unsigned plane = 1; plane <= kConnectX8.ports; ++plane) {
    const NodeIndex chip = chips.emplace_back(builder.add(kQuantum3, fmt::format("plane{}", plane)));
    builder.fabric.nodes[chip].system_guid = builder.fabric.nodes[chips.front()].system_guid;
    for (NodeIndex host = 0; host < hosts; ++host) builder.cable(host, chip, LinkRate{Width::x1, Speed::xdr});
  }
  for (std::size_t i = 0; i < chips.size(); ++i) {
    builder.cable(PortRef{chips[i], 147}, {chips[(i + 1) % chips.size()], 148}, LinkRate{Width::x1, Speed::hdr});
    const NodeIndex router =
        builder.add({NodeKind::router, kSwitchRouterDevice, 8, Speed::xdr}, fmt::format("plane{}/RT", i + 1));
    builder.fabric.nodes[router].system_guid = builder.fabric.nodes[chips[i]].system_guid;
    builder.cable(PortRef{chips[i], 149}, {router, 2}, LinkRate{Width::x1, Speed::xdr});
  }
  for (NodeIndex host = 0; host < hosts; ++host) builder.join_planes(host);
  builder.add_manager({0, 1}, ManagerState::master, 15);
  return builder.finish({0, 1});
}

Fabric split_cluster() {
  constexpr unsigned hosts = 100;
  Builder builder(Guid{0xA088'C203'0000'0000});
  for (unsigned number = 1; number <= hosts; ++number) builder.add(kConnectX7, fmt::format("ndr{:03} mlx5_0", number));
  Product split = kQuantum2;
  split.ports = 129;
  const NodeIndex leaf = builder.add(split, "leaf");
  const NodeIndex spine = builder.add(kQuantum2, "spine");
  const LinkRate half{Width::x2, Speed::ndr};
  for (NodeIndex host = 0; host < hosts; ++host) builder.cable(host, leaf, half);
  builder.cable(PortRef{leaf, 127}, {spine, 1}, half);
  builder.cable(PortRef{leaf, 128}, {spine, 2}, half);
  builder.add_aggregation_node(leaf);
  builder.add_aggregation_node(spine);
  builder.add_manager({0, 1}, ManagerState::master, 15);
  return builder.finish({0, 1});
}

}  // namespace fabric_inspect::sim
