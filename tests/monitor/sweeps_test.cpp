// What the engine reads, and what it makes of counters that fall, fill up or go missing.
#include <gtest/gtest.h>

#include "monitor/watch_rig.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;

struct Sweeps : testing::Test, WatchRig {
  static constexpr PortRef kHost{4, 1}, kHostsLeafPort{kFirstLeaf + 1, 2}, kUncabled{kFirstLeaf + 1, 8};
  static constexpr unsigned kLinkEnds = 30, kDevices = 14;

  void count_requests() {
    on_request = [this](const mad::Request& request) {
      if (!request.is_smp()) ++asked[request.attribute.id];
    };
  }

  std::map<std::uint16_t, unsigned> asked;
};

TEST_F(Sweeps, ReadBothEndsOfEveryLinkWithOneMadEach) {
  count_requests();
  start();
  EXPECT_TRUE(knows_the_truth());
  EXPECT_EQ(asked[mad::kClassPortInfo.id], kDevices);
  asked.clear();
  for (int i = 0; i < 60; ++i) next();
  EXPECT_EQ(asked[mad::kClassPortInfo.id], 0U);
  EXPECT_NEAR(asked[mad::kPortCounters.id], kLinkEnds + 19, 1);               // each port once a minute
  EXPECT_NEAR(asked[mad::kPortCountersExtended.id], 60 * kLinkEnds + 19, 1);  // each down port once a minute
  EXPECT_EQ(sweep().mads_sent, smps + gmps);
  EXPECT_EQ(sweep().timeouts, 0U);
}

TEST_F(Sweeps, TakeRatesFromEachAnswersOwnTime) {
  send(kHost, 12e9);
  subnet.behaviour(kHostsLeafPort.node).counters = {.extended = true};
  send(kHostsLeafPort, 3e9);
  start();
  injected.loss = 0.2;  // so that answers come half a second late, or not in their sweep
  unsigned rates = 0;
  for (int i = 0; i < 100; ++i) {
    next();
    EXPECT_NEAR(tx_rate(kHost).value_or(12e9), 12e9, 12e9 * 0.002);
    EXPECT_NEAR(tx_rate(kHostsLeafPort).value_or(3e9), 3e9, 3e9 * 0.002);
    rates += tx_rate(kHost).has_value() + tx_rate(kHostsLeafPort).has_value();
  }
  EXPECT_GT(rates, 140U);
}

TEST_F(Sweeps, ReportEveryErrorCounterThatRises) {
  start();
  for (const Counter counter : kCounters) {
    if (!is_error(counter) || counter == Counter::fec_uncorrectable_blocks) continue;
    set(kHost, counter, 3);
    next();
    EXPECT_EQ(rise(kHost, counter), 3U) << info(counter).name;
    EXPECT_EQ(frame().rises.size(), 1U);
  }
}

TEST_F(Sweeps, ReadDownPortsAndFecWithinAMinute) {
  watch.starts_thoroughly = true;
  start();
  EXPECT_EQ(sample(kHost).values[Counter::fec_uncorrectable_blocks], 0U);
  set(kUncabled, Counter::symbol_errors, 7);
  EXPECT_LE(seconds_until([&] { return rise(kUncabled, Counter::symbol_errors) == 7; }), 61);
  set(kHost, Counter::fec_corrected_blocks, 5000);
  set(kHost, Counter::fec_uncorrectable_blocks, 2);
  EXPECT_LE(seconds_until([&] { return rise(kHost, Counter::fec_uncorrectable_blocks) == 2; }), 62);
  EXPECT_EQ(rise(kHost, Counter::fec_corrected_blocks), 0U);
  EXPECT_EQ(sample(kHost).values[Counter::fec_corrected_blocks], 5000U);
}

TEST_F(Sweeps, ShowAFullCounterAsSaturated) {
  subnet.behaviour(kHost.node).counters = {};
  set(kHost, Counter::symbol_errors, 70'000);
  send(kHost, 20e9);
  run_for(3s);
  EXPECT_TRUE(sample(kHost).values.is_saturated(Counter::symbol_errors));
  EXPECT_TRUE(sample(kHost).values.is_saturated(Counter::tx_data));
  EXPECT_EQ(tx_rate(kHost), std::nullopt);
}

TEST_F(Sweeps, GiveNoRateForTheIntervalOfAReset) {
  send(kHost, 1e9);
  run_for(10s);
  subnet.counters(kHost).clear(clock.now());
  next();
  EXPECT_EQ(tx_rate(kHost), std::nullopt);
  EXPECT_FALSE(sweep().is_stale(*slot(kHost)));
  next();
  EXPECT_NEAR(tx_rate(kHost).value(), 1e9, 1e6);
}

TEST_F(Sweeps, GiveNoRateForAJumpThatTheLinkCannotCarry) {
  start();
  set(kHost, Counter::tx_data, 1e15);
  next();
  EXPECT_EQ(tx_rate(kHost), std::nullopt);
  next();
  EXPECT_EQ(tx_rate(kHost), 0);
}

TEST_F(Sweeps, ShowASilentPortAsStaleAndLoseNoErrorsOfItsSilence) {
  start();
  subnet.behaviour(kHost.node).is_silent = true;
  set(kHost, Counter::symbol_errors, 9);
  run_for(5s);
  EXPECT_EQ(sample(kHost).missing, Cause::no_answer);
  EXPECT_EQ(tx_rate(kHost), std::nullopt);
  EXPECT_EQ(tx_rate(kHostsLeafPort), 0);
  EXPECT_FALSE(sweep().is_complete());
  subnet.behaviour(kHost.node).is_silent = false;
  EXPECT_LE(seconds_until([&] { return rise(kHost, Counter::symbol_errors) == 9; }), 6);
}

TEST_F(Sweeps, AskASilentSwitchWithOneRequestAtIntervalsThatDoubleUpToAMinute) {
  start();
  subnet.behaviour(kFirstSpine).ignored_class = mad::Class::performance;
  run_for(3s);
  std::vector<double> times;
  on_request = [&](const mad::Request& request) {
    if (request.destination.lid == subnet.truth().nodes[kFirstSpine].lid())
      times.push_back(to_seconds(clock.now().time_since_epoch()));
  };
  run_for(5min);
  ASSERT_GE(times.size(), 8U);
  EXPECT_LE(times.size(), 11U);
  EXPECT_NEAR(times.back() - times[times.size() - 2], 61.5, 0.1);
}

TEST_F(Sweeps, AskASilentHostAtOnceWhenItsLinkChanges) {
  start();
  subnet.behaviour(kHost.node).is_silent = true;
  run_for(200s);
  subnet.behaviour(kHost.node).is_silent = false;
  reboot(kHost.node, 3s);
  EXPECT_LE(seconds_until([&] { return knows_the_truth(); }), 9);
}

TEST(SweepsOfALargeFabric, KeepTheirLimitsAndTheirPaceAmongSilentHosts) {
  WatchRig rig(sim::fat_tree(800));
  rig.next();
  EXPECT_EQ(rig.transport->gmps.in_all.peak, 128U);
  EXPECT_EQ(rig.transport->gmps.peak_at_a_device, 4U);
  for (NodeIndex host = 100; host < 400; ++host) rig.subnet.behaviour(host).is_silent = true;
  for (int i = 0; i < 40; ++i) {
    rig.next();
    EXPECT_LT(rig.sweep().seconds, i < 3 ? 1 : 0.1) << i;
    EXPECT_EQ(rig.stale_ports(), 300) << i;
  }
  for (NodeIndex host = 100; host < 400; ++host) rig.subnet.behaviour(host).is_silent = false;
  EXPECT_LE(rig.seconds_until([&] { return rig.sweep().is_complete(); }), 60);
}

TEST(SweepsOfAnAdapter, ReadOnePortWhileTheOtherIsSilent) {
  sim::Builder builder;
  const NodeIndex local = builder.add(sim::kConnectX3, "a HCA-1"), dual = builder.add(sim::kConnectX3, "b HCA-1");
  const NodeIndex leaf = builder.add(sim::kSwitchX, "leaf");
  for (const NodeIndex adapter : {local, dual, dual}) builder.cable(adapter, leaf);
  builder.add_manager({local, 1}, ManagerState::master, 1);
  WatchRig rig(builder.finish({local, 1}));
  rig.subnet.edit().port({dual, 1}).extras.edit().partitions = std::vector{PartitionKey{0x8005}};
  rig.run_for(5s);
  for (int i = 0; i < 20; ++i) {
    rig.next();
    EXPECT_TRUE(rig.sweep().is_stale(*rig.slot({dual, 1})));
    EXPECT_EQ(rig.tx_rate({dual, 2}), 0);
    EXPECT_LT(rig.sweep().seconds, 0.01);
  }
}

TEST_F(Sweeps, SendOnlyToTheHostsThatAreWatched) {
  watch.selector.hosts = {"n3", "n4"};
  start();
  std::set<Lid> asked_at;
  on_request = [&](const mad::Request& request) {
    if (!request.is_smp()) asked_at.insert(request.destination.lid);
  };
  run_for(70s);
  EXPECT_EQ(asked_at, (std::set{Lid{4}, Lid{5}, Lid{11}}));
}

TEST_F(Sweeps, ReadErrorDetailsOnlyWhenToldAndWhereThereAreSome) {
  watch.readings.add(ReadingKind::error_details);
  subnet.counters(kHost).set_error_details({1, 2, 3, 4, 5, 65'535});
  subnet.behaviour(kHostsLeafPort.node).has_error_details = false;
  subnet.behaviour(1).ignored_attribute = mad::kPortRcvErrorDetails;
  run_for(70s);
  const auto details = [&](PortRef port) { return slow(port).gauges[ReadingKind::error_details]; };
  ASSERT_TRUE(details(kHost));
  EXPECT_EQ(details(kHost)->number(Gauge::local_physical_errors), 1);
  EXPECT_EQ(details(kHost)->number(Gauge::looping_errors), 65'535);
  EXPECT_FALSE(details(kHostsLeafPort));
  EXPECT_TRUE(sweep().is_complete());

  subnet.counters(kHost).set_error_details({9, 2, 3, 4, 5, 65'535});
  set(kHost, Counter::rcv_errors, 8);
  run_for(2s);
  EXPECT_EQ(details(kHost)->number(Gauge::local_physical_errors), 9) << "asked at once, since PortRcvErrors rose";
}

TEST_F(Sweeps, KnowFirmwareFromTheFirstAndCountUptimeWithoutAsking) {
  watch.readings.add(ReadingKind::firmware);
  start();
  const Firmware& truth = *subnet.truth().node(kHost).firmware;
  EXPECT_EQ(firmware_of(kHost)->psid, truth.psid);
  const auto topology = sweep().topology;
  count_requests();
  run_for(100s);
  EXPECT_NEAR(to_seconds(uptime(kHost).value()), *truth.uptime_seconds + 100.0, 1.1);
  EXPECT_EQ(asked[mad::kGeneralInfo.id], 0U);
  EXPECT_EQ(sweep().topology, topology);
  subnet.behaviour(kHost.node).is_silent = true;
  next();
  EXPECT_EQ(uptime(kHost), std::nullopt);
}

TEST_F(Sweeps, NoticeARestartBetweenTwoOfThemAndTheFirmwareThatItBrought) {
  watch.readings.add(ReadingKind::firmware);
  send(kHost, 1e9);
  run_for(10s);
  subnet.counters(kHost).clear(clock.now());
  Firmware& firmware = subnet.edit().nodes[kHost.node].firmware.edit();
  firmware.version = {20, 43, 1014};
  firmware.uptime_seconds = 1;
  next();
  EXPECT_EQ(uptime(kHost), std::nullopt);
  next();
  EXPECT_EQ(firmware_of(kHost)->version, firmware.version);
  EXPECT_NEAR(to_seconds(uptime(kHost).value()), 1.5, 0.6);
}

TEST_F(Sweeps, AreNotHeldUpByADeviceThatIgnoresTheFirmwareQuestion) {
  watch.readings.add(ReadingKind::firmware);
  subnet.behaviour(kHost.node).ignored_class = mad::Class::vendor;
  start();
  EXPECT_EQ(firmware_of(kHost).missing(), Cause::no_answer);
  count_requests();
  EXPECT_GT(seconds_until([&] { return sweep().seconds > 0.01; }, 5min), 300);
  EXPECT_EQ(asked[mad::kGeneralInfo.id], 3U);
}

TEST_F(Sweeps, DoNotWaitForFirmwareWhereNoDeviceTellsIt) {
  watch.readings.add(ReadingKind::firmware);
  for (NodeIndex node = 0; node < kDevices; ++node) subnet.behaviour(node).vendor_key = 1;
  start();
  EXPECT_LT(sweep().seconds, 0.2);
  EXPECT_EQ(firmware_of(kHost).missing(), Cause::no_answer);
}

}  // namespace
}  // namespace fabric_inspect::test
