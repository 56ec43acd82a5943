#include "topology/selection.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "base/error.hpp"
#include "support/fabric_builder.hpp"
#include "support/property.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::topology {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// n1 and n2 have adapters on leaves a and b, and n3 has one on c. The spine is above all three.
Fabric railed_fabric() {
  test::FabricBuilder builder;
  const NodeIndex spine = builder.add_switch("spine", 4);
  std::map<char, NodeIndex> leaves;
  for (const char name : {'a', 'b', 'c'}) builder.cable(leaves[name] = builder.add_switch({name}, 4), spine);
  for (const auto& [name, leaf] : std::map<std::string, char>{{"n1.x.org mlx5_0", 'a'},
                                                              {"n1.x.org mlx5_10", 'b'},
                                                              {"n2 mlx5_0", 'a'},
                                                              {"n2 mlx5_10", 'b'},
                                                              {"n3 HCA-1", 'c'},
                                                              {"localhost HCA-1", 'c'}}) {
    builder.cable(builder.add_adapter(name), leaves[leaf]);
  }
  return builder.build();
}

std::vector<std::string> selected_labels(const Selector& selector) {
  Fabric fabric = railed_fabric();
  narrow(fabric, select_part(fabric, selector));
  std::vector<std::string> labels;
  labels.reserve(fabric.nodes.size());
  for (const Node& node : fabric.nodes) labels.push_back(node.label() + "/" + std::to_string(node.ports.size()));
  return labels;
}

TEST(Select, KeepsHostsAndTheWaysBetweenThem) {
  EXPECT_THAT(selected_labels({{"N1", "n2.x.org"}}), ElementsAre("spine/2", "a/3", "b/3", "n1.x.org mlx5_0/1",
                                                                 "n1.x.org mlx5_10/1", "n2 mlx5_0/1", "n2 mlx5_10/1"));
  EXPECT_THAT(selected_labels({{"n2"}}), ElementsAre("a/1", "b/1", "n2 mlx5_0/1", "n2 mlx5_10/1"));
}

TEST(Select, KeepsOnlyTheAdaptersOfARail) {
  for (const char* rail : {"mlx5_[8-11]", "mlx5_1?", "MLX5_10,qib0", "mlx5_[1a-c]0"}) {
    EXPECT_THAT(selected_labels({{"n1", "n2"}, rail}), ElementsAre("b/2", "n1.x.org mlx5_10/1", "n2 mlx5_10/1"))
        << rail;
  }
  EXPECT_THAT(selected_labels({{}, "n3 *"}), ElementsAre("spine/4", "a/2", "b/2", "c/3", "n3 HCA-1/1"));
}

TEST(Select, NamesMissingHostsAndTheAdaptersThatTheyMayBe) {
  const Selection selection = select_part(railed_fabric(), {{"n3", "n4", "n5"}});
  EXPECT_THAT(selection.missing_hosts, ElementsAre("n4", "n5"));
  EXPECT_THAT(selection.gaps, ElementsAre(Gap{{},
                                              Cause::host_not_found,
                                              "2 hosts are not on the fabric: n[4-5]; 1 adapter names no host: "
                                              "0x0000000000000500 at c port 2"}));
}

TEST(Select, RefusesToSelectNothing) {
  EXPECT_THAT(test::message_of<InputError>([] { selected_labels({{"n8", "n9"}}); }), HasSubstr("no host of n[8-9]"));
  EXPECT_THAT(test::message_of<InputError>([] {
                selected_labels({{"n2"}, "qib0"});
              }),
              HasSubstr("matches --rail 'qib0'; there are mlx5_[0,10]"));
}

TEST(Select, DropsAGapElsewhereUnlessAHostIsMissing) {
  Fabric fabric = railed_fabric();
  fabric.gaps.push_back({PortRef{test::index_of(fabric, "c"), 4}, Cause::no_answer, "silent"});
  EXPECT_THAT(select_part(fabric, {{"n1", "n2"}}).gaps, IsEmpty());
  narrow(fabric, select_part(fabric, {{"n1", "n4"}}));
  EXPECT_EQ(fabric.gaps.at(0), (Gap{{}, Cause::no_answer, "at c port 4: silent"}));
}

TEST(Select, AgreesWithAllPairsDistancesOnAnyGraph) {
  test::for_seeds(20, [](test::Dice& dice) {
    test::FabricBuilder tree;
    std::vector<NodeIndex> switches(dice.between(2, 90));
    for (NodeIndex& each : switches) each = tree.add_switch("leaf", 64);
    const std::size_t size = switches.size();
    std::vector hops(size, std::vector<unsigned>(size, 1000));
    Selector selector;
    std::set<NodeIndex> ends;
    for (const NodeIndex a : switches) {
      const NodeIndex b = dice.pick(switches);
      const NodeIndex c = dice.pick(switches);
      for (const NodeIndex other : {b, c}) tree.cable(a, other);
      hops[a][b] = hops[b][a] = hops[a][c] = hops[c][a] = 1;
      tree.cable(tree.add_adapter("n" + std::to_string(a + 1)), a);
      if (a != 0 && !dice.chance(size > 70 ? 90 : 10)) continue;
      ends.insert(a);
      selector.hosts.push_back("n" + std::to_string(a + 1));
    }
    for (const NodeIndex a : switches) hops[a][a] = 0;
    for (const NodeIndex via : switches) {
      for (std::size_t i = 0; i < size * size; ++i) {
        hops[i / size][i % size] = std::min(hops[i / size][i % size], hops[i / size][via] + hops[via][i % size]);
      }
    }
    const Selection selection = select_part(tree.fabric, selector);
    for (const auto& [a, b] : tree.fabric.links()) {
      bool expected = b.node >= size && ends.contains(a.node);
      for (const NodeIndex from : ends) {
        for (const NodeIndex to : ends) {
          expected = expected || (b.node < size && hops[from][a.node] + 1 + hops[b.node][to] == hops[from][to]);
        }
      }
      EXPECT_EQ(selection.contains(a), expected);
      EXPECT_EQ(selection.contains(b), expected);
    }
  });
}

}  // namespace
}  // namespace fabric_inspect::topology
