#include "support/direct_networks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace fabric_inspect::test {

SwitchCables torus(const std::vector<unsigned>& sides) {
  const unsigned count = std::accumulate(sides.begin(), sides.end(), 1U, std::multiplies{});
  SwitchCables cables;
  unsigned stride = 1;
  for (const unsigned side : sides) {
    for (unsigned at = 0; at < count; ++at) {
      const bool is_last = at / stride % side == side - 1;
      if (!is_last || side > 2) cables.emplace_back(at, is_last ? at - (side - 1) * stride : at + stride);
    }
    stride *= side;
  }
  return cables;
}

SwitchCables dragonfly(unsigned group_size) {
  SwitchCables cables;
  for (unsigned group = 0; group <= group_size; ++group) {
    for (unsigned member = 0; member < group_size; ++member) {
      const unsigned at = group * group_size + member;
      for (unsigned other = 0; other < member; ++other) cables.emplace_back(group * group_size + other, at);
      if (member >= group) cables.emplace_back(at, (member + 1) * group_size + group);
    }
  }
  return cables;
}

Fabric cluster_of(const SwitchCables& cables, const std::function<unsigned(unsigned)>& hosts_at, const Makeup& makeup) {
  constexpr PortNumber first_host_port = 21;
  sim::Builder builder;
  for (const auto& [a, b] : cables) {
    while (builder.fabric.nodes.size() <= std::max(a, b))
      builder.add(makeup.switches, fmt::format("sw{}", builder.fabric.nodes.size()));
    builder.cable(a, b);
  }
  const auto switches = static_cast<NodeIndex>(builder.fabric.nodes.size());
  for (NodeIndex at = 0; at < switches; ++at) {
    for (unsigned host = 0; host < hosts_at(at); ++host) {
      const NodeIndex adapter = builder.add(makeup.adapters, fmt::format("n{:02}{} mlx5_0", at, host));
      builder.cable(PortRef{at, static_cast<PortNumber>(first_host_port + host)}, {adapter, 1});
    }
  }
  builder.add_manager({switches, 1}, ManagerState::master, 15);
  return builder.finish({switches, 1});
}

}  // namespace fabric_inspect::test
