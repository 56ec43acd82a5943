// How long sweeps take while a link goes and returns, in the time of the simulated fabric.
#include <gmock/gmock.h>

#include "monitor/watch_rig.hpp"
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

TEST_F(Flap, OfManyHostsKeepsTheLimitAtEachSwitch) {
  for (NodeIndex host = 100; host < 150; ++host) subnet.take_down({host, 1});
  EXPECT_LT(seconds_until([&] { return knows_the_links(); }), 10);
  EXPECT_LE(transport->smps.peak_at_a_device, watch.limits.smps_per_device);
}

}  // namespace
}  // namespace fabric_inspect::test
