#include "topology/tiers.hpp"

#include <gmock/gmock.h>

#include "support/fabric_builder.hpp"
#include "support/property.hpp"

namespace fabric_inspect::topology {
namespace {

using ::testing::IsEmpty;

/// Switches are named after the tier that they are meant to be in.
struct TreeBuilder : test::FabricBuilder {
  std::vector<NodeIndex> row(const std::string& name, unsigned count) {
    std::vector<NodeIndex> switches;
    while (switches.size() < count) switches.push_back(add_switch(name, 64));
    return switches;
  }
  void mesh(const std::vector<NodeIndex>& lower, const std::vector<NodeIndex>& upper) {
    for (const NodeIndex a : lower) {
      for (const NodeIndex b : upper) cable(a, b);
    }
  }
  void hosts(const std::vector<NodeIndex>& switches, unsigned each) {
    for (const NodeIndex at : switches) {
      for (unsigned i = 0; i < each; ++i) cable(add_adapter("n" + std::to_string(++host_count) + " mlx5_0"), at);
    }
  }
  /// Four leaves and four spines, each spine under its own plane of cores.
  std::vector<NodeIndex> pod(const std::vector<std::vector<NodeIndex>>& planes) {
    auto leaves = row("leaf", 4);
    const auto spines = row("spine", 4);
    mesh(leaves, spines);
    for (std::size_t i = 0; i < spines.size(); ++i) mesh({spines[i]}, planes[i]);
    return leaves;
  }
  std::vector<std::string> misplaced() const {
    const Tiers tiers = infer_tiers(fabric);
    std::vector<std::string> wrong;
    for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
      const std::string found = tiers.of[index] == 0 ? "n" : tier_name(tiers.of[index]);
      if (!fabric.nodes[index].label().starts_with(found)) wrong.push_back(fabric.nodes[index].label() + ": " + found);
    }
    return wrong;
  }
  unsigned host_count = 0;
};

TEST(InferTiers, KeepsAnEmptyLeafDownAndASpineWithHostsUp) {
  for (const unsigned spine_count : {1, 2, 4}) {
    TreeBuilder tree;
    const auto leaves = tree.row("leaf", 5);
    const auto spines = tree.row("spine", spine_count);
    tree.mesh(leaves, spines);
    tree.hosts({leaves[0], leaves[1], leaves[2]}, 8);
    tree.hosts({leaves[3]}, 1);
    tree.hosts({spines[0]}, 3);
    EXPECT_THAT(tree.misplaced(), IsEmpty()) << spine_count;
  }
}

TEST(InferTiers, FindsThreeLevelsWhereverHostsAreOffOrAdded) {
  test::for_seeds(100, [](test::Dice& dice) {
    TreeBuilder tree;
    std::vector<std::vector<NodeIndex>> planes(4);
    for (auto& plane : planes) plane = tree.row("core", 2);
    tree.hosts(tree.pod(planes), 8);
    for (unsigned pods = dice.between(1, 4); pods > 0; --pods) {
      const unsigned most = dice.chance(30) ? 0 : 8;
      for (const NodeIndex leaf : tree.pod(planes)) tree.hosts({leaf}, dice.between(0, most));
    }
    if (dice.chance(50)) tree.hosts({planes[0][0]}, 2);
    if (dice.chance(50)) tree.hosts({test::index_of(tree.fabric, "spine")}, 2);
    EXPECT_THAT(tree.misplaced(), IsEmpty());
  });
}

TEST(InferTiers, TellsCoresFromTheLeavesOfTheLargerPod) {
  TreeBuilder tree;
  const auto cores = tree.row("core", 3);
  for (const unsigned size : {8, 2}) {
    const auto leaves = tree.row("leaf", size);
    const auto spines = tree.row("spine", size);
    tree.mesh(leaves, spines);
    tree.mesh(spines, cores);
    tree.hosts(leaves, 12);
  }
  EXPECT_THAT(tree.misplaced(), IsEmpty());
}

TEST(InferTiers, CallsEverySwitchOfARingALeaf) {
  TreeBuilder tree;
  const auto ring = tree.row("leaf", 6);
  for (std::size_t i = 0; i < ring.size(); ++i) tree.cable(ring[i], ring[(i + 1) % ring.size()]);
  tree.hosts(ring, 2);
  EXPECT_THAT(tree.misplaced(), IsEmpty());
}

TEST(InferTiers, NeedsNoHosts) {
  TreeBuilder tree;
  EXPECT_EQ(infer_tiers(tree.fabric).height, 0U);
  tree.mesh(tree.row("leaf", 4), tree.row("spine", 2));
  tree.row("leaf", 1);
  EXPECT_THAT(tree.misplaced(), IsEmpty());
}

}  // namespace
}  // namespace fabric_inspect::topology
