#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "sim/clusters.hpp"
#include "support/fabric_builder.hpp"
#include "support/sim_rig.hpp"

namespace fabric_inspect::survey {
namespace {

using namespace std::chrono_literals;
using test::index_of;
using test::inventory_of;
using test::SimRig;
using testing::ElementsAre;

void expect_exact_walk(const Fabric& truth) { EXPECT_EQ(inventory_of(SimRig(truth).walk()), inventory_of(truth)); }

std::vector<std::string> gaps_of(const Fabric& fabric) {
  std::vector<std::string> gaps;
  gaps.reserve(fabric.gaps.size());
  for (const Gap& gap : fabric.gaps) gaps.push_back(fmt::format("{}: {}", fabric.label(*gap.at), word(gap.cause)));
  return gaps;
}

/// admin - leaf1 = spine1, spine2 = leaf2 - far
struct Diamond : sim::Builder {
  NodeIndex admin = add(sim::kConnectX6, "admin");
  NodeIndex leaf1 = add(sim::kQuantum, "leaf1");
  NodeIndex spine1 = add(sim::kQuantum, "spine1");
  NodeIndex spine2 = add(sim::kQuantum, "spine2");
  NodeIndex leaf2 = add(sim::kQuantum, "leaf2");
  NodeIndex far = add(sim::kConnectX6, "far");

  Diamond() {
    cable(admin, leaf1);
    for (const NodeIndex spine : {spine1, spine2}) {
      cable(leaf1, spine);
      cable(spine, leaf2);
    }
    cable(leaf2, far);
  }
  Fabric done() { return finish({admin, 1}); }
};

TEST(Walk, SeesTheDemoClusterExactly) { expect_exact_walk(sim::demo_cluster().fabric); }

TEST(Walk, SeesFatTreesOfOneToThreeTiersExactly) {
  for (const unsigned hosts : {2, 40, 41, 801}) expect_exact_walk(sim::fat_tree(hosts));
}

TEST(Walk, ProbesEachLinkOnceWithinTheLimits) {
  SimRig rig(sim::fat_tree(400));
  const Fabric fabric = rig.walk();
  const std::size_t switches = 30, questions = 400 * 2 + switches * (3 + 40) + 2;
  EXPECT_LE(rig.transport.smps.sent, questions + fabric.links().size() * 21 / 20);
  EXPECT_EQ(rig.transport.smps.in_all.peak, 16U);
  EXPECT_EQ(rig.transport.smps.peak_at_a_device, 2U);
}

TEST(Walk, ReadsEveryWidthAndSpeed) {
  sim::Builder builder;
  const NodeIndex old = builder.add(sim::kSwitchX, "old");
  const NodeIndex current = builder.add(sim::kQuantum3, "current");
  builder.cable(old, current, {{Width::x4, Speed::ddr}});
  builder.cable(old, builder.add(sim::kConnectX3, "fdr10"));
  for (const Width width : values_of<Width>()) {
    for (const Speed speed : values_of<Speed>()) {
      if (speed != Speed::fdr10) builder.cable(current, builder.add(sim::kConnectX8, "host"), {{width, speed}});
    }
  }
  expect_exact_walk(builder.finish({old, 0}));
}

TEST(Walk, CopesWithOddCabling) {
  Diamond odd;
  odd.cable(odd.leaf1, odd.spine1);
  odd.cable(odd.leaf2, odd.leaf2);
  odd.cable(PortRef{odd.spine2, 30}, PortRef{odd.spine2, 30});  // a loopback plug
  const NodeIndex dual = odd.add(sim::kConnectX3, "dual");
  odd.cable(dual, odd.leaf1);
  odd.cable(dual, odd.leaf2);
  sim::Product router = sim::kConnectX6;
  router.kind = NodeKind::router;
  odd.cable(odd.add(router, "router"), odd.leaf2, {{Width::x4, Speed::edr}});
  odd.fabric.nodes[dual].ports[0].link.edit().speeds_enabled = odd.fabric.nodes[dual].ports[1].link->speeds_enabled;
  odd.add_manager({odd.spine1, 0}, ManagerState::master, 3);
  odd.add_manager({dual, 2}, ManagerState::standby, 1);
  Fabric truth = odd.done();
  truth.nodes[odd.far].ports[0].address.edit().lmc = 2;
  for (const NodeIndex leaf : {odd.leaf1, odd.leaf2}) {
    for (Port& port : truth.nodes[leaf].ports) port.link.edit().speeds_enabled = port.link->speeds_supported;
  }
  expect_exact_walk(truth);
}

TEST(Walk, SeesTwoHostsBackToBack) {
  sim::Builder builder;
  const NodeIndex here = builder.add(sim::kConnectX6, "here");
  builder.cable(here, builder.add(sim::kConnectX6, "there"));
  expect_exact_walk(builder.finish({here, 1}));
}

TEST(Walk, TakesThePlanesOfOnePortForOneAdapter) {
  Diamond planar;
  const NodeIndex adapter = planar.add(sim::kConnectX8, "planar mlx5_0");
  for (const NodeIndex plane : {planar.leaf1, planar.leaf2, planar.spine1, planar.spine2}) planar.cable(adapter, plane);
  planar.join_planes(adapter);
  planar.add_manager({planar.admin, 1}, ManagerState::master, 0);
  expect_exact_walk(planar.done());
}

TEST(Walk, KeepsNodesThatShareAGuidApart) {
  Diamond twins;
  const NodeIndex near = twins.add(sim::kConnectX6, "near");
  twins.cable(near, twins.leaf1);
  Fabric truth = twins.done();
  truth.nodes[near].id = {truth.nodes[twins.far].id.guid, 1};
  truth.nodes[twins.spine2].id = {truth.nodes[twins.spine1].id.guid, 1};
  expect_exact_walk(truth);
}

TEST(Walk, NamesThePortBeforeASilentHost) {
  Diamond diamond;
  SimRig rig(diamond.done());
  rig.subnet.behaviour(diamond.far).is_silent = true;
  const Fabric fabric = rig.walk();
  EXPECT_THAT(gaps_of(fabric), ElementsAre("leaf2 port 3: no_answer"));
  EXPECT_EQ(fabric.nodes.size(), 5U);
  EXPECT_FALSE(fabric.is_complete());
}

TEST(Walk, GoesRoundASwitchThatStopsForwarding) {
  for (unsigned microseconds = 0; microseconds < 8000; microseconds += 250) {
    Diamond diamond;
    SimRig rig(diamond.done());
    rig.subnet.at(Instant(microseconds * 1us),
                  [&] { rig.subnet.behaviour(diamond.spine1) = {.is_silent = true, .forwards = false}; });
    const Fabric fabric = rig.walk();
    EXPECT_EQ(fabric.nodes[index_of(fabric, "far")].ports[0].link->speed, Speed::hdr) << microseconds;
  }
}

TEST(Walk, SaysWhatANodeLeftUnanswered) {
  Diamond diamond;
  diamond.add_manager({diamond.far, 1}, ManagerState::master, 0);
  SimRig rig(diamond.done());
  rig.subnet.behaviour(diamond.spine2).ignored_attribute = mad::kSwitchInfo;
  rig.subnet.behaviour(diamond.far).is_manager_hung = true;
  const Fabric fabric = rig.walk();
  EXPECT_THAT(gaps_of(fabric), ElementsAre("leaf1 port 3: node_incomplete", "far port 1: manager_silent"));
  EXPECT_EQ(fabric.nodes[index_of(fabric, "spine2")].managed, std::nullopt);
  EXPECT_EQ(fabric.links().size(), 6U);
}

TEST(Walk, OverlapsTheTimeOutsOfSilentHosts) {
  SimRig rig(sim::fat_tree(400));
  for (NodeIndex host = 5; host < 400; host += 10) rig.subnet.behaviour(host).is_silent = true;
  EXPECT_EQ(rig.walk().gaps.size(), 40U);
  EXPECT_LT(rig.seconds(), 2.5);  // 60 one after another
}

TEST(Walk, StopsAtTheLastHopThatARouteHolds) {
  sim::Builder chain;
  for (NodeIndex index = 0; index < 70; ++index) {
    chain.add(sim::kQuantum, fmt::format("s{}", index));
    if (index > 0) chain.cable(index - 1, index);
  }
  EXPECT_THAT(gaps_of(SimRig(chain.finish({0, 0})).walk()), ElementsAre("s63 port 2: hop_limit"));
}

TEST(Walk, FailsWhereEvenTheLocalPortIsSilent) {
  SimRig rig(Diamond().done());
  rig.subnet.behaviour(0).m_key = 1;
  EXPECT_THROW(rig.walk(), AccessError);
}

TEST(Walk, SpellsOutWhatIsNotTextInADescription) {
  Diamond diamond;
  diamond.fabric.nodes[diamond.far].description = "a\x1b[2J\xff\n" + std::string(70, 'b');
  const Fabric fabric = SimRig(diamond.done()).walk();
  EXPECT_EQ(fabric.nodes[diamond.far].description, "a\\x1b[2J\\xff\\x0a" + std::string(57, 'b'));
}

}  // namespace
}  // namespace fabric_inspect::survey
