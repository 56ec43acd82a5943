// How long sweeps take while a link goes and returns, in the time of the simulated fabric.
#include <gmock/gmock.h>

#include "monitor/watch_rig.hpp"
#include "sim/builder.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;

struct Flap : testing::Test, WatchRig {
  static constexpr PortRef kHost{1, 1}, kLastHost{199, 1};

  explicit Flap(unsigned hosts = 200) : WatchRig(sim::fat_tree(hosts)) {
    run_for(3s);
    steady_seconds = sweep().seconds;
  }

  bool knows_the_links() const {
    return sweep().is_complete() && seen().links().size() == subnet.truth().links().size();
  }

  /// The most that a sweep took beyond a steady one, until the change is known.
  double longest_delay() {
    double longest = 0;
    const auto is_known = [&] {
      longest = std::max(longest, sweep().seconds);
      return knows_the_links();
    };
    EXPECT_LT(seconds_until(is_known), 10);
    return longest - steady_seconds;
  }

  /// That of the local leaf which most directed routes take.
  PortRef first_uplink() const {
    const NodeIndex leaf = subnet.truth().port(kHost).peer.value().node;
    for (const Port& each : subnet.truth().nodes[leaf].ports) {
      if (each.peer && subnet.truth().node(*each.peer).is_switch()) return {leaf, each.number};
    }
    throw std::logic_error("the leaf has no uplink");
  }

  double steady_seconds = 0;
};

/// More nodes have their turn for FEC in a second than can time out in one.
struct FlapInALargeFabric : Flap {
  FlapInALargeFabric() : Flap(4000) {}
};

TEST_F(FlapInALargeFabric, IsFoundAmongTheTimeOutsOfSlowReadingsAndRechecks) {
  run_for(8s);
  subnet.take_down(first_uplink());
  EXPECT_LT(longest_delay(), 0.012);
}

TEST_F(Flap, OfAHostIsNotWaitedOut) {
  for (const PortRef host : {kHost, kLastHost}) {
    subnet.take_down(host);
    EXPECT_LT(longest_delay(), 0.012);
    subnet.bring_up(host);
    EXPECT_LT(longest_delay(), 0.012);
  }
}

TEST_F(Flap, OfAHostIsNotWaitedOutWhereTheCountOfLinkDownsIsStuck) {
  subnet.behaviour(subnet.truth().port(kHost).peer.value().node).counters.extended_errors = false;
  set(subnet.truth().port(kHost).peer.value(), Counter::link_downed, 255);
  run_for(2s);
  subnet.take_down(kHost);
  EXPECT_LT(longest_delay(), 0.012);
}

TEST_F(Flap, OfTheLinkThatDirectedRoutesTakeIsNotWaitedOut) {
  const PortRef uplink = first_uplink(), spine = subnet.truth().port(uplink).peer.value();
  subnet.take_down(uplink);
  next();
  EXPECT_LT(sweep().seconds - steady_seconds, 0.002);
  EXPECT_EQ(rise(spine, Counter::link_downed), 1U);
  EXPECT_EQ(stale_ports(), 0);
  EXPECT_LT(longest_delay(), 0.002);
}

TEST_F(Flap, LeavesTheLostHostStale) {
  subnet.take_down(kHost);
  next();
  EXPECT_EQ(sample(kHost).missing, Cause::no_answer);
  EXPECT_EQ(stale_ports(), 1);
  EXPECT_FALSE(sweep().is_complete());
}

TEST_F(Flap, IsNotSuspectedOfAHostThatIsOnlySlow) {
  subnet.behaviour(kHost.node).is_silent = true;
  after(1200ms, [&] { subnet.behaviour(kHost.node).is_silent = false; });
  next();
  EXPECT_GT(sweep().seconds, 0.5) << "the answer came to the second try";
  EXPECT_EQ(stale_ports(), 0);
}

TEST_F(Flap, OfAnUplinkIsNotWaitedOutAfterEveryLinkWasInDoubt) {
  for (const Link link : subnet.truth().links()) set(link.a, Counter::link_downed, 1);
  run_for(35s);
  for (const Link link : subnet.truth().links()) subnet.counters(link.a).clear(clock.now());
  run_for(5s);
  subnet.take_down(first_uplink());
  EXPECT_LT(longest_delay(), 0.002);
}

TEST(FecReadings, AreNotHeldUpByHostsThatIgnoreTheCounters) {
  WatchRig rig(sim::fat_tree(400));
  for (NodeIndex host = 1; host <= 100; ++host)
    rig.subnet.behaviour(host).ignored_attribute = mad::kPortExtendedSpeedsCounters;
  rig.watch.starts_thoroughly = true;
  rig.start();
  for (NodeIndex host = 101; host < 400; ++host)
    ASSERT_TRUE(rig.sample({host, 1}).values.has(Counter::fec_corrected_blocks)) << host;
}

TEST(FlapInARing, LeavesNoHostUnconfirmedWhereTheWayRoundIsTooLong) {
  constexpr NodeIndex switches = 70;
  sim::Builder builder;
  for (NodeIndex host = 0; host < switches; ++host)
    builder.add(sim::kConnectX6, "n" + std::to_string(host) + " mlx5_0");
  for (NodeIndex host = 0; host < switches; ++host) builder.cable(host, builder.add(sim::kQuantum, "switch"));
  for (NodeIndex place = 0; place < switches; ++place)
    builder.cable(switches + place, switches + (place + 1) % switches);
  builder.add_manager({0, 1}, ManagerState::master, 15);
  WatchRig rig(builder.finish({0, 1}));
  rig.run_for(2s);
  rig.set({switches, 2}, Counter::link_downed, 1);
  rig.next();
  rig.set({5, 1}, Counter::symbol_errors, 1);
  rig.next();
  EXPECT_EQ(rig.rise({5, 1}, Counter::symbol_errors), 1U);
}

TEST(FlapInLongSweeps, KeepsNoPortFromItsRecheckWithinAMinute) {
  WatchRig rig(sim::fat_tree(200));
  rig.injected.service = 20ms;
  rig.watch.limits.gmp_window = 1;
  rig.start();
  ASSERT_GT(rig.sweep().seconds, 15);
  const Instant start = rig.clock.now();
  for (int step = 0; step < 60; ++step) {
    rig.after(step * 5s, [&, step] { step % 2 == 0 ? rig.subnet.take_down({1, 1}) : rig.subnet.bring_up({1, 1}); });
  }
  std::map<PortNumber, Instant> last_asked;
  Duration longest{};
  rig.on_request = [&](const mad::Request& request) {
    // The ports of the local switch have one route, whatever changes.
    if (request.attribute != mad::kPortInfo || request.route.exits().size() != 1) return;
    Instant& last = last_asked.try_emplace(static_cast<PortNumber>(request.modifier), start).first->second;
    longest = std::max(longest, rig.clock.now() - std::exchange(last, rig.clock.now()));
  };
  rig.run_for(5min);
  EXPECT_GT(last_asked.size(), 40U);
  EXPECT_LT(longest, 1min);
}

TEST_F(Flap, OfManyHostsIsNotWaitedOutAndKeepsTheLimitAtEachSwitch) {
  for (NodeIndex host = 100; host < 150; ++host) subnet.take_down({host, 1});
  EXPECT_LT(longest_delay(), 0.015);
  EXPECT_LE(transport->smps.peak_at_a_device, watch.limits.smps_per_device);
}

}  // namespace
}  // namespace fabric_inspect::test
