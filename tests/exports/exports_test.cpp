#include "exports/exports.hpp"

#include <gmock/gmock.h>

#include "base/csv.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "support/fabric_builder.hpp"

namespace fabric_inspect::exports {
namespace {

TEST(CsvCell, NeverStartsAFormula) {
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("@a;\"b\""), "\"'@a;\"\"b\"\"\"");
  EXPECT_EQ(without_formula_guard("'-n1"), "-n1");
  EXPECT_EQ(without_formula_guard("'n1"), "'n1");
}

std::string slurm_lines(const test::FabricBuilder& builder) {
  std::ostringstream out;
  write_slurm_topology(out, builder.fabric, topology::infer_tiers(builder.fabric));
  return out.str().substr(out.str().find('\n') + 1);
}

TEST(SlurmTopology, ListsEachHostOnceWhereMostOfItsAdaptersAre) {
  test::FabricBuilder builder;
  const std::vector<NodeIndex> spines{builder.add_switch("MF0;top1:MQM8700/U1"), builder.add_switch("top2")};
  std::vector<NodeIndex> leaves;
  for (const char* name : {"a-storage", "rail0", "rail1", "rail2", "rail3", "empty"}) {
    leaves.push_back(builder.add_switch(name));
    for (const NodeIndex spine : spines) builder.cable(leaves.back(), spine);
  }
  for (int host = 0; host < 6; ++host) {
    for (const int rail : {0, 1, 2}) {
      builder.cable(builder.add_adapter("n" + std::to_string(host) + ".x.org mlx5_" + std::to_string(rail)),
                    leaves[rail == 0 ? 0 : rail + host / 3 * 2]);
    }
  }
  builder.cable(builder.add_adapter("admin HCA-1"), spines[1]);
  builder.cable(builder.add_adapter("n[1-9999] HCA-1"), leaves[0]);
  EXPECT_EQ(slurm_lines(builder),
            "# Left out, since its host's name is not a valid one: 0x0000000000001c00 at a-storage port 9\n"
            "# 2 switches as one: rail[0-1]\nSwitchName=rail0 Nodes=n[0-2]\n"
            "# 2 switches as one: rail[2-3]\nSwitchName=rail2 Nodes=n[3-5]\n"
            "SwitchName=top2-hosts Nodes=admin\n"
            "# 2 switches as one: top[1-2]\nSwitchName=top2 Switches=rail[0,2],top2-hosts\n");
}

TEST(SlurmTopology, AddsNoLevelWhereEachSpineHasLostACable) {
  test::FabricBuilder builder;
  for (const char* name : {"s0", "s1", "l0", "l1", "l2", "l3", "l4"}) builder.add_switch(name);
  for (NodeIndex leaf = 2; leaf < 7; ++leaf) {
    for (const NodeIndex spine : {0, 1}) {
      if (leaf != spine + 2) builder.cable(leaf, spine);
    }
    for (const char* host : {"a", "b", "c"}) builder.cable(builder.add_adapter(host + std::to_string(leaf)), leaf);
  }
  EXPECT_THAT(slurm_lines(builder),
              ::testing::EndsWith("# 2 switches as one: s[0-1]\nSwitchName=s0 Switches=l[0-4]\n"));
}

TEST(SlurmBlocks, KeepNeighboursTogetherAndGiveTheirGroupsASize) {
  test::FabricBuilder builder;
  const NodeIndex core = builder.add_switch("core");
  const std::vector<NodeIndex> spines{builder.add_switch("s0"), builder.add_switch("s1")};
  for (const NodeIndex spine : spines) builder.cable(spine, core);
  for (unsigned number = 0; number < 4; ++number) {
    const NodeIndex leaf = builder.add_switch("l" + std::to_string(number));
    builder.cable(leaf, spines[number % 2]);
    for (unsigned host = 0; host < (number == 0 ? 4 : 3); ++host)
      builder.cable(builder.add_adapter("n" + std::to_string(10 * number + host)), leaf);
  }
  std::ostringstream out;
  write_slurm_blocks(out, builder.fabric, topology::infer_tiers(builder.fabric));
  EXPECT_THAT(out.str(),
              ::testing::EndsWith("BlockName=l0 Nodes=n[0-3]\nBlockName=l2 Nodes=n[20-22]\n"
                                  "BlockName=l1 Nodes=n[10-12]\nBlockName=l3 Nodes=n[30-32]\n"
                                  "# Blocks have 3 to 4 hosts, and none may have fewer than the first size.\n"
                                  "BlockSizes=3,6\n"));
}

TEST(SlurmTopology, TellsNamesakesApartAndGivesAChainARoot) {
  test::FabricBuilder builder;
  builder.cable(builder.add_switch("a b=#"), builder.add_switch("a b=#"));
  for (const NodeIndex at : {0, 0, 1, 1})
    builder.cable(builder.add_adapter("n" + std::to_string(builder.fabric.nodes.size())), at);
  EXPECT_THAT(slurm_lines(builder),
              ::testing::EndsWith("SwitchName=fabric Switches=a_b__-[0000000000000100,0000000000000200]\n"));
}

TEST(WriteIbnetdiscover, KeepsAGapAGap) {
  test::FabricBuilder builder;
  const NodeIndex leaf = builder.add_switch("leaf", 3);
  builder.cable(builder.add_adapter("n1"), leaf);
  builder.fabric.gaps = {{PortRef{leaf, 2}, Cause::no_answer, "silent"}};
  std::ostringstream out;
  saved::write_ibnetdiscover(out, builder.build());
  const Fabric read = saved::read_ibnetdiscover(out.str(), "dump");
  EXPECT_EQ(read.gaps, builder.fabric.gaps);
  EXPECT_TRUE(read.port({leaf, 2}).is_unexplored());
  EXPECT_FALSE(read.port({leaf, 3}).is_unexplored());
}

}  // namespace
}  // namespace fabric_inspect::exports
