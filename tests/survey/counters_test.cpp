#include "survey/counters.hpp"

#include <gtest/gtest.h>

#include "sim/clusters.hpp"
#include "support/sim_rig.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::survey {
namespace {

/// Four hosts on one switch.
struct CounterSurvey : testing::Test {
  static constexpr PortRef kHost{1, 1}, kSwitchPort{4, 2}, kDownPort{4, 30};

  void read(const std::vector<PortRef>& ports) { survey_counters(reader, fabric, ports); }
  const CounterValues& values(PortRef ref) const { return fabric.port(ref).counters->values; }
  void set(PortRef ref, Counter counter, double total) { rig.subnet.counters(ref).set(counter, total, {}); }

  test::SimRig rig{sim::fat_tree(4)};
  Fabric fabric = rig.walk();
  CounterReader reader{rig.scheduler};
};

TEST_F(CounterSurvey, AsksACurrentDeviceOnceWhatItHasAndThenForBothAttributes) {
  set(kDownPort, Counter::symbol_errors, 70'000);
  read(whole_fabric(fabric).ports);
  EXPECT_EQ(rig.transport.gmps.sent, 2 * 44 + 5 + 1U);  // and the switch's tick
  read(whole_fabric(fabric).ports);
  EXPECT_EQ(rig.transport.gmps.sent, 94 + 2 * 44U);
  EXPECT_EQ(values(kDownPort)[Counter::symbol_errors], 70'000U);
  EXPECT_EQ(fabric.port(kSwitchPort).counters->tick, 7);
  EXPECT_EQ(fabric.port(kHost).counters->tick, std::nullopt);
}

TEST_F(CounterSurvey, JoinsWideDataWithNarrowErrorsAndMarksThoseAtTheirMaximum) {
  rig.subnet.behaviour(kHost.node).counters = {.extended = true};
  set(kHost, Counter::tx_data, 1e12);
  set(kHost, Counter::symbol_errors, 70'000);
  read({kHost});
  EXPECT_EQ(values(kHost)[Counter::tx_data], 1'000'000'000'000U);
  EXPECT_EQ(values(kHost)[Counter::symbol_errors], 65'535U);
  EXPECT_TRUE(values(kHost).is_saturated(Counter::symbol_errors));
  EXPECT_FALSE(values(kHost).has(Counter::xmit_wait));
  EXPECT_FALSE(values(kHost).has(Counter::tx_multicast_packets));
}

TEST_F(CounterSurvey, TakesTheShortErrorCountersWhereTheLongOnesDoNotCount) {
  set(kHost, Counter::symbol_errors, 7000);
  for (const sim::LongErrors kind : {sim::LongErrors::zeros, sim::LongErrors::no_counts}) {
    rig.subnet.behaviour(kHost.node).long_errors = kind;
    read({kHost});
    EXPECT_EQ(values(kHost)[Counter::symbol_errors], 7000U);
    EXPECT_EQ(values(kHost)[Counter::rcv_errors], 0U);
  }
}

TEST_F(CounterSurvey, LosesOnlyTheCountersOfARefusedAttribute) {
  set(kHost, Counter::symbol_errors, 7000);
  for (const auto& [attribute, name] : {std::pair(mad::kPortCountersExtended, CounterAttribute::extended),
                                        {mad::kPortCounters, CounterAttribute::basic}}) {
    rig.subnet.behaviour(kHost.node).refused_counters = attribute;
    read({kHost});
    EXPECT_EQ(values(kHost)[Counter::symbol_errors], 7000U);
    EXPECT_EQ(fabric.port(kHost).counters->refused, Choices{name});
  }
}

TEST_F(CounterSurvey, MakesDoWithThirtyTwoBits) {
  rig.subnet.behaviour(kHost.node).counters = {};
  set(kHost, Counter::tx_data, 1e12);
  read({kHost});
  EXPECT_TRUE(values(kHost).is_saturated(Counter::tx_data));
  EXPECT_EQ(rig.transport.gmps.sent, 2U);
}

TEST_F(CounterSurvey, SaysWhyAReadingIsMissing) {
  rig.subnet.behaviour(kHost.node).ignored_class = mad::Class::performance;
  fabric.port(kSwitchPort).address.edit().lid.reset();
  read({kHost, kSwitchPort});
  EXPECT_EQ(fabric.port(kHost).counters.missing(), Cause::no_answer);
  EXPECT_EQ(fabric.port(kSwitchPort).counters.missing(), Cause::no_lid);
  EXPECT_FALSE(fabric.is_complete());
}

TEST_F(CounterSurvey, ReadsFecCountersOnlyWhereAPortHasThem) {
  rig.subnet.behaviour(kHost.node).counters.reed_solomon = false;
  set(kSwitchPort, Counter::fec_uncorrectable_blocks, 3);
  const std::vector ports{kHost, kSwitchPort, kDownPort};
  read(ports);
  survey_readings(reader, fabric, {ReadingKind::fec}, {.ports = ports});
  EXPECT_EQ(values(kSwitchPort)[Counter::fec_uncorrectable_blocks], 3U);
  EXPECT_FALSE(values(kHost).has(Counter::fec_uncorrectable_blocks));
  EXPECT_FALSE(values(kDownPort).has(Counter::fec_uncorrectable_blocks));
}

}  // namespace
}  // namespace fabric_inspect::survey
