#include "support/direct_networks.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "checks/fabric/fabric_checks.hpp"
#include "exports/exports.hpp"
#include "firmware/burn/waves.hpp"
#include "sim/clusters.hpp"
#include "support/property.hpp"
#include "topology/switch_graph.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::test {
namespace {

std::vector<SwitchCables> direct_networks() {
  return {torus({7}),       torus({8}),       torus({4, 4}),          torus({3, 5}),
          torus({4, 4, 4}), torus({2, 2, 2}), torus({2, 2, 2, 2, 2}), dragonfly(3),
          dragonfly(5)};
}

/// Those that list hosts.
std::vector<std::string> slurm_leaves(const Fabric& fabric) {
  std::ostringstream out;
  exports::write_slurm_topology(out, fabric, topology::infer_tiers(fabric));
  std::vector<std::string> lines;
  std::istringstream text(out.str());
  for (std::string line; std::getline(text, line);) {
    if (line.find(" Nodes=") != std::string::npos) lines.push_back(line);
  }
  return lines;
}

TEST(DirectNetworks, AreToldByTheirCablesWhicheverHostsAreOff) {
  for_seeds(5, [](Dice& dice) {
    for (SwitchCables cables : direct_networks()) {
      if (cables.size() > 8 && dice.chance(50)) cables.erase(cables.begin() + dice.between(0, cables.size() - 1));
      const Fabric whole = cluster_of(cables, [](unsigned) { return 2; });
      const std::uint64_t off = dice.between(0, UINT32_MAX) & ~1U;
      const Fabric fabric = cluster_of(cables, [&](unsigned at) { return (off >> at % 32 & 1) != 0 ? 0 : 2; });
      const topology::Tiers tiers = topology::infer_tiers(fabric);
      EXPECT_FALSE(tiers.is_tree) << cables.size();
      EXPECT_EQ(tiers.height, 1U);
      EXPECT_THAT(checks::diagnose(fabric).findings, testing::IsEmpty());
      EXPECT_THAT(slurm_leaves(fabric), testing::IsSubsetOf(slurm_leaves(whole)));
    }
  });
}

TEST(DirectNetworks, ADragonflyPlusKeepsItsLeavesWhicheverHostsAreOff) {
  constexpr unsigned groups = 4, leaves = 3, spines = 2, size = leaves + spines;
  SwitchCables cables;
  for (unsigned group = 0; group < groups; ++group) {
    for (unsigned spine = leaves; spine < size; ++spine) {
      for (unsigned leaf = 0; leaf < leaves; ++leaf) cables.emplace_back(group * size + leaf, group * size + spine);
      for (unsigned other = 0; other < group; ++other) cables.emplace_back(other * size + spine, group * size + spine);
    }
  }
  for_seeds(10, [&](Dice& dice) {
    const std::uint64_t off = dice.between(0, UINT32_MAX) & ~1U;
    const topology::Tiers tiers = topology::infer_tiers(
        cluster_of(cables, [&](unsigned at) { return at % size < leaves && (off >> at & 1) == 0 ? 2 : 0; }));
    for (NodeIndex at = 0; at < groups * size; ++at) EXPECT_EQ(tiers.of[at], at % size < leaves ? 1U : 2U);
  });
}

TEST(DirectNetworks, AreNoFatTree) {
  for (const unsigned hosts : {4U, 41U, 100U, 900U}) EXPECT_TRUE(topology::infer_tiers(sim::fat_tree(hosts)).is_tree);
}

TEST(DirectNetworks, LoseNoMoreLinksInAWaveOfRebootsThanIsAllowed) {
  const Fabric fabric = cluster_of(torus({4, 4, 4}), [](unsigned at) { return at % 16 == 0 ? 1 : 0; });
  const topology::SwitchGraph graph = topology::switch_graph(fabric);
  std::vector<NodeIndex> switches(64);
  std::iota(switches.begin(), switches.end(), 0);
  for (const firmware::Wave& wave : firmware::plan_waves(fabric, switches, {34, 100, 1000}).waves) {
    const auto is_down = [&](NodeIndex node) { return std::ranges::count(wave.switches, fabric.nodes[node].id) > 0; };
    for (const NodeIndex node : switches)
      EXPECT_TRUE(is_down(node) || std::ranges::count_if(graph[node], is_down) <= 2);
  }
}

}  // namespace
}  // namespace fabric_inspect::test
