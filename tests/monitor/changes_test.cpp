// How the engine follows a fabric that changes.
#include <gmock/gmock.h>

#include "monitor/watch_rig.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;

struct Changes : testing::Test, WatchRig {
  static constexpr PortRef kHost{4, 1}, kOtherHost{7, 1}, kUplink{kFirstLeaf + 1, 4};

  double seconds_to_learn() {
    return seconds_until([&] {
      for (const monitor::Event& event : frame().events) events.push_back(event.kind);
      return knows_the_truth();
    });
  }

  /// Each sends at its own rate, and both have sent alike so far: after a swap, neither's counters look wrong.
  void start_look_alikes() {
    run_for(2s);
    send(kHost, 1e9);
    send(kOtherHost, 2e9);
  }
  void swap_lids() {
    std::swap(subnet.edit().port(kHost).address.edit().lid, subnet.edit().port(kOtherHost).address.edit().lid);
  }
  void expect_only_own_rates() {
    for (int i = 0; i < 8; ++i) {
      next();
      EXPECT_NEAR(tx_rate(kHost).value_or(1e9), 1e9, 2e7) << i;
      EXPECT_NEAR(tx_rate(kOtherHost).value_or(2e9), 2e9, 4e7) << i;
    }
    EXPECT_TRUE(tx_rate(kHost) && tx_rate(kOtherHost));
    EXPECT_TRUE(knows_the_truth());
  }

  std::vector<monitor::EventKind> events;
};

TEST_F(Changes, ALinkThatDropsAndReturnsIsSeenAtOnce) {
  run_for(2s);
  subnet.take_down(kUplink);
  EXPECT_LE(seconds_to_learn(), 4.1);  // the route to the leaf ran over it, and so did the check of its LID
  EXPECT_EQ(sample(kUplink).values[Counter::link_downed], 1U);
  run_for(5s);
  subnet.bring_up(kUplink);
  EXPECT_LE(seconds_to_learn(), 3.1);
  EXPECT_THAT(events, testing::ElementsAre(monitor::EventKind::down, monitor::EventKind::up));
}

TEST_F(Changes, AFullLinkDownedCounterHidesNoFall) {
  const PortRef far_end = *subnet.truth().port(kUplink).peer;
  for (const PortRef end : {kUplink, far_end}) {
    subnet.behaviour(end.node).counters.extended_errors = false;
    set(end, Counter::link_downed, 255);
  }
  run_for(2s);
  subnet.take_down(kUplink);
  EXPECT_LE(seconds_to_learn(), 2.1);
}

TEST_F(Changes, ThoseThatNoCounterShowsAreFoundWithinAMinute) {
  subnet.take_down(kOtherHost);
  start();
  EXPECT_FALSE(slot(kOtherHost));
  subnet.bring_up(kOtherHost);
  set_link_rate(kUplink, {Width::x1, Speed::edr});
  subnet.edit().nodes[kHost.node].description = "renamed mlx5_0";
  EXPECT_LE(seconds_to_learn(), 60);
  EXPECT_THAT(events, testing::UnorderedElementsAre(monitor::EventKind::up, monitor::EventKind::rate));
}

TEST_F(Changes, ARetrainingShowsItsNewRateAtOnce) {
  run_for(2s);
  set_link_rate(kHost, {Width::x2, Speed::hdr});
  set(kHost, Counter::link_error_recoveries, 1);
  EXPECT_LE(seconds_to_learn(), 2.1);
}

TEST_F(Changes, SwappedCablesAreFollowed) {
  run_for(2s);
  const PortRef first = *subnet.truth().port(kHost).peer, second = *subnet.truth().port(kOtherHost).peer;
  subnet.edit().connect(kHost, second);
  subnet.edit().connect(kOtherHost, first);
  for (const PortRef end : {first, second}) set(end, Counter::link_downed, 1);
  EXPECT_LE(seconds_to_learn(), 2.1);
}

TEST(Rechecks, ReachEveryPortInAMinuteAndAreSpreadEvenly) {
  WatchRig rig(sim::fat_tree(400));
  rig.start();
  std::set<std::pair<std::vector<PortNumber>, PortNumber>> asked;
  rig.on_request = [&](const mad::Request& request) {
    const auto exits = request.route.exits();
    if (request.attribute == mad::kPortInfo)
      asked.insert({{exits.begin(), exits.end()}, static_cast<PortNumber>(request.modifier)});
  };
  const std::uint64_t walk = rig.smps;
  const auto topology = rig.sweep().topology;
  for (int second = 0; second < 59; ++second) {
    const std::uint64_t before = rig.smps;
    rig.next();
    EXPECT_LT(rig.smps - before, walk / 12);
  }
  EXPECT_GE(asked.size(), topology->size());
  EXPECT_EQ(rig.sweep().topology, topology);
}

TEST_F(Changes, LostMadsAreNoChange) {
  start();
  const auto topology = sweep().topology;
  injected.loss = 0.05;
  run_for(60s);
  EXPECT_EQ(sweep().topology, topology);
}

TEST_F(Changes, AFallInOneCounterPutsEveryLidInDoubt) {
  send(kHost, 1e9);
  send(kOtherHost, 2e9);
  run_for(3s);
  swap_lids();
  expect_only_own_rates();
}

TEST_F(Changes, ANewSubnetManagerPutsEveryLidInDoubt) {
  start_look_alikes();
  fail_over(Lid{1});
  swap_lids();
  next();
  EXPECT_EQ(tx_rate(kHost), std::nullopt);
  expect_only_own_rates();
}

TEST_F(Changes, EvenOneThatTakesOverInTheMiddleOfASweep) {
  start_look_alikes();
  on_request = [&, is_done = false](const mad::Request& request) mutable {
    if (request.is_smp() || std::exchange(is_done, true)) return;
    fail_over(Lid{1});
    swap_lids();
  };
  expect_only_own_rates();
}

TEST_F(Changes, ALidThatAnswersAgainAfterSilenceMayBeAnothers) {
  start_look_alikes();
  subnet.behaviour(kHost.node).is_silent = subnet.behaviour(kOtherHost.node).is_silent = true;
  run_for(3s);
  swap_lids();
  subnet.behaviour(kHost.node).is_silent = subnet.behaviour(kOtherHost.node).is_silent = false;
  expect_only_own_rates();
}

TEST_F(Changes, ALidThatTwoNodesHaveIsNotAsked) {
  subnet.edit().port(kHost).address.edit().lmc = 1;  // which takes in the next host's
  next();
  EXPECT_EQ(sample({5, 1}).missing, Cause::duplicate_lid);
  EXPECT_FALSE(sweep().is_stale(*slot(kHost)));
}

TEST_F(Changes, WithoutASubnetManagerThereAreNoLidsUntilOneStarts) {
  const Fabric configured = subnet.truth();
  subnet.edit().managers->clear();
  for (Node& node : subnet.edit().nodes) {
    for (Port& each : node.ports) {
      each.address.edit().lid = each.address.edit().sm_lid = std::nullopt;
      each.address.edit().capabilities->mask &= ~capability::kIsSm;
      if (each.peer) each.link.edit().state = PortState::init;
    }
  }
  run_for(100s);
  EXPECT_EQ(gmps, 0U);
  EXPECT_EQ(sample(kHost).missing, Cause::no_lid);
  EXPECT_EQ(sample(kUplink).missing, Cause::no_lid);
  subnet.edit() = configured;
  EXPECT_LE(seconds_to_learn(), 2.1);
}

TEST_F(Changes, AWatchedHostThatLeavesIsNamedAndFoundAgain) {
  watch.selector.hosts = {"n4", "n7"};
  run_for(2s);
  reboot(kHost.node, 20s);
  run_for(10s);
  ASSERT_EQ(seen().gaps.size(), 1U);
  EXPECT_EQ(seen().gaps.front().cause, Cause::host_not_found);
  EXPECT_LE(seconds_until([&] { return sweep().is_complete() && tx_rate(kHost); }), 20);
}

}  // namespace
}  // namespace fabric_inspect::test
