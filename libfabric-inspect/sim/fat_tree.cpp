#include <fmt/format.h>

#include "sim/builder.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::sim {
namespace {

constexpr unsigned divide_up(unsigned a, unsigned b) { return (a + b - 1) / b; }

std::vector<NodeIndex> add_tier(Builder& builder, const Product& product, std::string_view name, unsigned count) {
  std::vector<NodeIndex> tier;
  while (tier.size() < count) tier.push_back(builder.add(product, fmt::format("{}{:04}", name, tier.size() + 1)));
  return tier;
}

/// The fewest switches that have room for `uplinks` from each of so many below, and get equally many from each.
unsigned switches_above(unsigned below, unsigned uplinks, unsigned radix) {
  unsigned count = divide_up(below * uplinks, radix);
  while (uplinks % count != 0) ++count;
  return count;
}

}  // namespace

Fabric fat_tree(unsigned hosts) {
  // Three tiers of 40 ports hold 16,000 hosts.
  Product product = hosts <= 16'000 ? kQuantum : kQuantum2;
  const unsigned radix = product.ports &= 0xFE;
  const unsigned half = radix / 2;

  Builder builder;
  for (unsigned number = 1; number <= hosts; ++number) {
    builder.add(product.speed == Speed::hdr ? kConnectX6 : kConnectX7, fmt::format("node{:05} mlx5_0", number));
  }
  const auto leaves = add_tier(builder, product, "leaf", hosts <= radix ? 1 : divide_up(hosts, half));
  for (NodeIndex host = 0; host < hosts; ++host) builder.cable(host, leaves[hosts <= radix ? 0 : host / half]);

  const auto leaf_count = static_cast<unsigned>(leaves.size());
  const unsigned pods = leaf_count <= radix ? 1 : divide_up(leaf_count, half);
  const unsigned spines_in_pod = pods == 1 ? switches_above(leaf_count, half, radix) : half;
  const auto spines = add_tier(builder, product, "spine", leaf_count == 1 ? 0 : pods * spines_in_pod);
  const auto uplink = [&](NodeIndex lower, unsigned number, NodeIndex upper, unsigned upper_number) {
    builder.cable(PortRef{lower, static_cast<PortNumber>(half + 1 + number)},
                  {upper, static_cast<PortNumber>(upper_number + 1)});
  };
  for (unsigned leaf = 0; leaf < leaf_count && !spines.empty(); ++leaf) {
    const unsigned pod = pods == 1 ? 0 : leaf / half;
    const unsigned parallel = half / spines_in_pod;
    for (unsigned i = 0; i < half; ++i) {
      uplink(leaves[leaf], i, spines[pod * spines_in_pod + i / parallel],
             (leaf - pod * half) * parallel + i % parallel);
    }
  }
  if (pods > 1) {
    const unsigned cores_in_group = switches_above(pods, half, radix);
    const unsigned parallel = half / cores_in_group;
    const auto cores = add_tier(builder, product, "core", half * cores_in_group);
    for (unsigned spine = 0; spine < spines.size(); ++spine) {
      for (unsigned i = 0; i < half; ++i) {
        uplink(spines[spine], i, cores[spine % half * cores_in_group + i / parallel],
               spine / half * parallel + i % parallel);
      }
    }
  }
  builder.add_manager({0, 1}, ManagerState::master, 15);
  return builder.finish({0, 1});
}

}  // namespace fabric_inspect::sim
