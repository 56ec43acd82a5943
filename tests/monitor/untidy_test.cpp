// Counters as real devices give them, and a process that is stopped now and then.
#include <gmock/gmock.h>

#include "mad/performance.hpp"
#include "monitor/watch_rig.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;

struct UntidySweeps : testing::Test, WatchRig {
  static constexpr PortRef kHost{4, 1};
};

TEST_F(UntidySweeps, ReadTheShortCountersInEverySweepOnceTheLongOnesLag) {
  subnet.behaviour(kHost.node).long_errors = sim::LongErrors::zeros;
  run_for(2s);
  set(kHost, Counter::symbol_errors, 10);
  EXPECT_LT(seconds_until([&] { return rise(kHost, Counter::symbol_errors) == 10; }), 62);
  for (const double total : {15, 20, 25}) {
    set(kHost, Counter::symbol_errors, total);
    next();
    EXPECT_EQ(rise(kHost, Counter::symbol_errors), 5U);
  }
}

TEST_F(UntidySweeps, GiveNoFalseRateAfterAPause) {
  for (NodeIndex host = 0; host < kFirstLeaf; ++host) send({host, 1}, 5e9);
  run_for(2s);
  unsigned known = 0;
  for (int sweep = 0; sweep < 12; ++sweep) {
    // Each time at another request, while the answers to the earlier ones wait.
    on_request = [this, left = 3 * sweep](const mad::Request& request) mutable {
      if (request.attribute == mad::kPortCountersExtended && left-- == 0)
        after(30us, [this] { clock.sleep_until(clock.now() + 700ms); });
    };
    next();
    for (NodeIndex host = 0; host < kFirstLeaf; ++host) {
      EXPECT_NEAR(tx_rate({host, 1}).value_or(5e9), 5e9, 1e8);
      known += tx_rate({host, 1}) ? 1U : 0U;
    }
  }
  EXPECT_GT(known, 50U);
}

}  // namespace
}  // namespace fabric_inspect::test
