// When a monitor asks for modules, error rates and sensors, and what it makes of two readings.
#include <gmock/gmock.h>

#include <map>
#include <variant>

#include "monitor/sweep_history.hpp"
#include "monitor/watch_rig.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::test {

namespace {

using namespace std::chrono_literals;

struct PhysicalWatch : testing::Test, WatchRig {
  static constexpr PortRef kHost{4, 1}, kLeafPort{kFirstLeaf + 1, 2};

  explicit PhysicalWatch(Fabric truth = small_tree()) : WatchRig(std::move(truth)) {
    watch.readings = readings_of_option(kPhysicalOption);
    interval = 10s;
    on_request = [this](const mad::Request& request) {
      if (const auto* query = std::get_if<mad::RegisterQuery>(&request.query)) ++asked[query->which];
    };
  }

  const Reading<Gauges>& reading(PortRef port, ReadingKind kind) const { return slow(port).gauges[kind]; }

  std::map<mad::Register, unsigned> asked;
};

TEST_F(PhysicalWatch, HasEverythingInItsFirstSweepThoughDevicesAreSlow) {
  injected.service = 20ms;
  start();
  EXPECT_TRUE(reading(kLeafPort, ReadingKind::module) && reading(kLeafPort, ReadingKind::physical));
  EXPECT_TRUE(reading({kFirstSpine, 0}, ReadingKind::sensors));
}

TEST_F(PhysicalWatch, AsksForRatesEveryFiveMinutesAndForModulesHourly) {
  constexpr unsigned link_ends = 30, ports = 49, switches = 5;
  interval = 30s;
  start();
  run_for(30min);
  asked.clear();
  run_for(1h);
  EXPECT_NEAR(asked[mad::Register::error_counts], 12 * link_ends, 8);
  EXPECT_NEAR(asked[mad::Register::module], ports, 8);
  EXPECT_LE(asked[mad::Register::identity], switches);
}

TEST_F(PhysicalWatch, ReadsAModuleAgainWhenItsLinkComesBack) {
  interval = 1s;
  start();
  subnet.take_down(kLeafPort);
  EXPECT_LT(seconds_until([&] {
              return reading(kLeafPort, ReadingKind::physical).value_or({}).text(Gauge::down_status).has_value();
            }),
            15);
  subnet.physical().module(kLeafPort)->serial = subnet.physical().module(kHost)->serial = "SPARE";
  subnet.bring_up(kLeafPort);
  const auto has_spare = [&](PortRef port) {
    return reading(port, ReadingKind::module).value_or({}).text(Gauge::module_serial) == "SPARE";
  };
  EXPECT_LT(seconds_until([&] { return has_spare(kLeafPort) && has_spare(kHost); }), 90);
  EXPECT_TRUE(reading(kLeafPort, ReadingKind::physical)->number(Gauge::raw_ber));
}

TEST_F(PhysicalWatch, JudgesTheLastTwoReadingsForAsLongAsTheyAreTheLast) {
  start();
  subnet.physical().signal(kHost).change({.effective_ber = 1e-11}, clock.now());
  run_for(15min);
  monitor::SweepHistory history(2, 30s);
  for (int sweeps = 0; sweeps < 40; ++sweeps) {
    const checks::Diagnosis diagnosis = monitor::diagnose(history.add(next()), {});
    ASSERT_EQ(diagnosis.findings.size(), 1U);
    EXPECT_THAT(diagnosis.findings[0].faults[0].evidence,
                testing::ContainsRegex("effective BER 1.0e-11 .* from the differences over (4m 5|5m)"));
  }
}

struct LargePhysicalWatch : PhysicalWatch {
  LargePhysicalWatch() : PhysicalWatch(sim::fat_tree(200)) {}
};

TEST_F(LargePhysicalWatch, SpreadsItsQuestionsEvenly) {
  constexpr unsigned link_ends = 800;
  interval = 1min;
  start();
  run_for(3min);
  for (int minute = 0; minute < 5; ++minute) {
    asked.clear();
    next();
    EXPECT_NEAR(asked[mad::Register::error_counts], link_ends / 5.0, link_ends / 10.0);
  }
}

}  // namespace

}  // namespace fabric_inspect::test
