// What a process that runs for weeks must live through.
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "model/partition.hpp"
#include "monitor/watch_rig.hpp"
#include "sim/clusters.hpp"
#include "support/current_clusters.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct Survival : testing::Test, WatchRig {
  static constexpr PortRef kLocal{0, 1}, kHost{4, 1};

  void SetUp() override { send(kHost, 5e9); }
  double seconds_to_recover() {
    return seconds_until([&] { return knows_the_truth() && tx_rate(kHost); });
  }
  void protect(std::uint64_t key) {
    for (NodeIndex node = 0; node < subnet.truth().nodes.size(); ++node) subnet.behaviour(node).m_key = key;
  }
  void give_key(std::uint64_t key) { keys = std::make_shared<mad::Keys>(mad::Keys{{.usual = mad::Key{key}}}); }
};

TEST_F(Survival, APortThatIsOutOfReachAtTheStartIsAnError) {
  subnet.take_down(kLocal);
  EXPECT_THAT(message_of<AccessError>([&] { start(); }), HasSubstr("the link of the local port is down"));
}

TEST_F(Survival, TheLocalPortDropsAndReturns) {
  run_for(2s);
  subnet.take_down(kLocal);
  next();
  EXPECT_THAT(sweep().outage.value_or(""), HasSubstr("the link of the local port is down"));
  EXPECT_EQ(sample(kHost).missing, Cause::no_access);
  EXPECT_EQ(tx_rate(kHost), std::nullopt);
  run_for(10min);
  subnet.bring_up(kLocal);
  EXPECT_LE(seconds_to_recover(), 1.1);
  EXPECT_NEAR(tx_rate(kHost).value(), 5e9, 1e6);
}

TEST_F(Survival, APauseOfTheProcessLeavesNoPortStale) {
  run_for(2s);
  on_request = [&, asked = 0](const mad::Request& request) mutable {
    if (!request.is_smp() && ++asked == 1) clock.sleep_until(clock.now() + 1200ms);
  };
  next();
  EXPECT_TRUE(knows_the_truth());
}

TEST_F(Survival, TheDriverIsReloaded) {
  run_for(2s);
  has_driver = false;
  run_for(5s);
  EXPECT_THAT(sweep().outage.value_or(""), HasSubstr("the driver is not loaded"));
  EXPECT_EQ(open_transports, 0U);
  has_driver = true;
  fail_over(Lid{100});
  EXPECT_LE(seconds_to_recover(), 1.1);
  EXPECT_NEAR(tx_rate(kHost).value(), 5e9, 1e6);
  EXPECT_EQ(sweep().mads_sent, smps + gmps);
}

TEST_F(Survival, TheSubnetManagerFailsOverAndRenumbers) {
  run_for(2s);
  for (const Lid first : {Lid{3}, Lid{500}}) {
    fail_over(first);
    EXPECT_LE(seconds_to_recover(), 5);
    EXPECT_NEAR(tx_rate(kHost).value(), 5e9, 1e6);
  }
}

TEST_F(Survival, ASwitchRebootsInTheMiddleOfASweep) {
  for (const NodeIndex victim : {kFirstLeaf + 1, kFirstSpine, kFirstLeaf}) {
    run_for(2s);
    on_request = [&, asked = 0](const mad::Request& request) mutable {
      if (request.destination.lid == subnet.truth().nodes[victim].lid() && ++asked == 2) reboot(victim, 30s);
    };
    run_for(20s);
    EXPECT_TRUE(sweep().outage || !slot({victim, 1})) << victim;
    on_request = {};
    EXPECT_LE(seconds_to_recover(), 22) << victim;
  }
}

TEST(SurvivalOfALargeFabric, OneMadInTwentyIsLost) {
  WatchRig rig(sim::fat_tree(200));
  rig.injected.loss = 0.05;
  rig.start();
  std::size_t stale = 0, samples = 0;
  for (int i = 0; i < 30; ++i) {
    rig.next();
    stale += rig.stale_ports();
    samples += rig.sweep().samples.size();
    EXPECT_LT(rig.sweep().seconds, 1.3);
  }
  EXPECT_LT(stale, samples / 50);
}

TEST_F(Survival, TheClockSteps) {
  for (const auto step : {-1h, 48h}) {
    next();
    const WallTime before = sweep().time;
    clock.wall_offset += step;
    next();
    EXPECT_NEAR(to_seconds(sweep().time - before - step), 1, 0.01);
    EXPECT_NEAR(tx_rate(kHost).value(), 5e9, 1e6);
  }
}

TEST_F(Survival, TheKeyChangesAndItsFileFollows) {
  protect(0xAAAA);
  give_key(0xAAAA);
  run_for(70s);
  EXPECT_EQ(subnet.violations, 0U);
  protect(0xBBBB);
  run_for(2min);
  EXPECT_THAT(sweep().outage.value_or(""), HasSubstr("its M_Key is not the one from --keys"));
  const std::uint64_t before = subnet.violations;
  run_for(10min);
  EXPECT_LE(subnet.violations - before, 11 * 3U);  // a request a minute, of three tries
  give_key(0xBBBB);
  EXPECT_LE(seconds_to_recover(), 2.1);
}

TEST(SurvivalOfALargeFabric, ALimitedMemberSaysWhyAndRaisesFewTraps) {
  WatchRig rig(sim::fat_tree(200));
  for (Node& node : rig.subnet.edit().nodes)
    node.ports.front().extras.edit().partitions = std::vector{PartitionKey{0x7FFF}};
  rig.interval = 15s;
  rig.run_for(1h);
  EXPECT_EQ(rig.sample({100, 1}).missing, Cause::class_ignored);
  EXPECT_LE(rig.subnet.violations, 7 * 48 * 3U);  // a trial every ten minutes
  rig.subnet.edit().port({0, 1}).extras.edit().partitions = std::vector{PartitionKey{0xFFFF}};
  EXPECT_LE(rig.seconds_until([&] { return rig.sweep().is_complete(); }, 1h), 630);
}

TEST(CurrentHardware, SplitPortsAndAggregationNodesAreWatched) {
  WatchRig rig(sim::split_cluster());
  const PortRef uplink{100, 128}, to_aggregation{100, 129};
  rig.send(uplink, 25e9);
  rig.send(to_aggregation, 1e9);
  rig.next();
  EXPECT_TRUE(rig.knows_the_truth());
  EXPECT_NEAR(traffic::utilisation(rig.tx_rate(uplink), rig.port(uplink).link).value(), 1, 0.001);
  EXPECT_NEAR(rig.tx_rate(to_aggregation).value(), 1e9, 1e6);
  EXPECT_EQ(rig.seen().node(*rig.port(to_aggregation).peer).kind, NodeKind::aggregation);
}

TEST(CurrentHardware, AnXdrSwitchIsWatchedFromAnyPlane) {
  for (const PortNumber plane : std::array<PortNumber, 2>{1, 4}) {
    WatchRig rig(sim::planar_cluster());
    rig.subnet.edit().origin->port = plane;
    rig.send({3, plane}, 12.5e9);
    rig.next();
    EXPECT_TRUE(rig.sweep().is_complete());
    EXPECT_EQ(rig.seen().nodes.size(), 14U);
    EXPECT_EQ(rig.port({3, plane}).link->rate(), (LinkRate{Width::x1, Speed::xdr}));
    EXPECT_NEAR(traffic::utilisation(rig.tx_rate({3, plane}), rig.port({3, plane}).link).value(), 0.5, 0.001);
  }
}

TEST(CurrentHardware, PlanesThatShareALidAreNoDuplicates) {
  sim::Builder builder;
  const NodeIndex local = builder.add(sim::kConnectX7, "a mlx5_0"), planar = builder.add(sim::kConnectX8, "b mlx5_0");
  const NodeIndex chip = builder.add(sim::kQuantum3, "chip");
  for (const NodeIndex adapter : {local, planar, planar}) builder.cable(adapter, chip);
  builder.join_planes(planar);
  builder.add_manager({local, 1}, ManagerState::master, 1);
  WatchRig rig(builder.finish({local, 1}));
  rig.send({planar, 2}, 80e9);
  rig.next();
  EXPECT_EQ(rig.tx_rate({planar, 1}), 0);
  EXPECT_NEAR(rig.tx_rate({planar, 2}).value(), 80e9, 1e8);
}

}  // namespace
}  // namespace fabric_inspect::test
