#include "checks/check_rig.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;
using Links = CheckRig;

constexpr LinkRate kEdr{Width::x4, Speed::edr};

TEST_F(Links, AHealthyClusterIsCleanAndSaysHowLongItWasWatched) {
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
  EXPECT_NEAR(to_seconds(diagnosis.watched.value()), 1.0, 0.05);
  std::erase_if(diagnosis.skipped, [](const checks::Skipped& each) { return each.detail.ends_with(kPhysicalOption); });
  EXPECT_THAT(diagnosis.skipped, ElementsAre(testing::Field(&checks::Skipped::check, checks::Check::route_shared)));
}

TEST_F(Links, BelowWhatBothEndsHaveEnabledIsAnError) {
  set_link_rate(at("a1", 3), {Width::x1, Speed::hdr});
  set_link_rate(at("b2", 35), kEdr);
  EXPECT_THAT(findings(), ElementsAre("error link-degraded: b2 port 35 <-> spine2 port 13 runs at 4xEDR, not 4xHDR",
                                      "error link-degraded: a1 port 3 <-> gpu03 mlx5_1 port 1 runs at 1xHDR, not 4xHDR",
                                      "note link-errors: 2 ports gave no FEC counters: b2,spine2"));
  EXPECT_THAT(diagnosis.findings.back().faults[0].evidence, HasSubstr("in the FEC mode RS(271,257)"));
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::fabric);
}

TEST_F(Links, HeldBelowItsParallelLinksIsAWarning) {
  set_link_rate(at("b2", 35), kEdr);
  port(at("b2", 35)).link.edit().speeds_enabled = {Speed::sdr, Speed::edr};
  EXPECT_THAT(findings(), ElementsAre("warning link-degraded: b2 port 35 <-> spine2 port 13 runs at 4xEDR, not 4xHDR",
                                      HasSubstr("no FEC counters")));
}

TEST_F(Links, AUniformlySlowerGroupIsOneNoteUnlessARateIsExpected) {
  for (PortNumber number = 1; number <= 8; ++number) set_link_rate(at("b3", number), {Width::x2, Speed::hdr});
  EXPECT_THAT(findings(),
              ElementsAre("note link-degraded: 8 links are slower than the rest, seemingly by design: gpu[09-16]"));
  question.expected_rate = {Width::x4, Speed::hdr};
  EXPECT_THAT(findings(), ElementsAre("error link-degraded: 8 links run at 2xHDR, not 4xHDR: gpu[09-16]"));
}

TEST_F(Links, AWholeLeafAtOneLaneOrTheLowestSpeedIsNoDesign) {
  for (const LinkRate rate : {LinkRate{Width::x1, Speed::hdr}, LinkRate{Width::x4, Speed::sdr}}) {
    for (PortNumber number = 1; number <= 8; ++number) {
      set_link_rate(at("b3", number), rate);
      port(at("b3", number)).link.edit().widths_enabled = {rate.width};
      port(at("b3", number)).link.edit().speeds_enabled = {rate.speed};
    }
    EXPECT_THAT(findings(), testing::Contains("warning link-degraded: 8 links run at " + to_string(rate) +
                                              ", not 4xHDR: gpu[09-16]"));
  }
}

TEST_F(Links, TheTwoHalvesOfASplitCableAreANoteAndOneAloneIsAnError) {
  for (const PortRef end : {at("b1", 3), at("b1", 4), at("b1", 6)}) set_link_rate(end, {Width::x2, Speed::hdr});
  EXPECT_THAT(findings(),
              ElementsAre("error link-degraded: b1 port 6 <-> gpu14 mlx5_1 port 1 runs at 2xHDR, not 4xHDR",
                          "note link-degraded: 2 links are slower than the rest, seemingly by design: gpu[11-12]"));
}

TEST_F(Links, ASwitchWithoutANameIsKnownByItsGuid) {
  set_link_rate(at("b2", 35), kEdr);
  node("b2").description = "Quantum Mellanox Technologies";
  findings();
  EXPECT_EQ(first_fault().evidence,
            "both ends have 4xHDR enabled; the switch 0x0002c90300000a00 is the leaf of gpu[09-16]");
}

TEST_F(Links, RisingErrorsNameTheEndThatCountsThem) {
  set_rising(at("gpu05 mlx5_2"), Counter::symbol_errors, 500);
  EXPECT_THAT(findings(), ElementsAre("error link-errors: gpu05 mlx5_2 port 1 <-> a2 port 5 is taking errors"));
  EXPECT_THAT(first_fault().evidence, HasSubstr("SymbolErrorCounter +50"));
  EXPECT_EQ(first_fault().peer.value().name, "a2");
}

TEST_F(Links, ErrorsAreJudgedAgainstTraffic) {
  set_rising(at("a2", 5), Counter::rx_data, 5e9);
  set_rising(at("a2", 6), Counter::rx_data, 1e3);
  const Fabric before = survey();
  rig.clock.sleep_until(rig.clock.now() + 1h);
  set_total(at("a2", 5), Counter::rcv_errors, 5);
  set_total(at("a2", 6), Counter::rcv_errors, 12);
  EXPECT_THAT(findings_since(before),
              ElementsAre("error link-errors: a2 port 6 <-> gpu06 mlx5_2 port 1 is taking errors",
                          "note link-errors: a2 port 5 <-> gpu05 mlx5_2 port 1 had a few errors"));
}

TEST_F(Links, DroppedPacketsAreAWarning) {
  set_rising(at("spine1", 4), Counter::xmit_discards, 200);
  EXPECT_THAT(findings(), ElementsAre("warning link-errors: spine1 port 4 <-> a1 port 34 is dropping packets"));
}

TEST_F(Links, OldTotalsAreNotesUnlessTheyStandOut) {
  set_total(at("a1", 33), Counter::symbol_errors, 9000);
  set_total(at("a3", 2), Counter::symbol_errors, 7);
  EXPECT_THAT(findings(),
              ElementsAre("warning link-errors: a1 port 33 <-> spine1 port 3 has old errors, far more than other links",
                          "note link-errors: a3 port 2 <-> gpu02 mlx5_3 port 1 has old errors"));
}

TEST_F(Links, RebootsExplainWhatOnlyTheSwitchRemembers) {
  set_total(at("a3", 2), Counter::symbol_errors, 65000);
  set_total(at("a3", 2), Counter::link_downed, 60);
  findings();
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
  set_total(at("gpu02 mlx5_3"), Counter::link_downed, 60);
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("warning link-flapping: a3 port 2 <-> gpu02 mlx5_3 port 1 has gone")));
}

TEST_F(Links, AFlapWhileWatchingIsFound) {
  for (const Duration after : {300ms, 600ms}) {
    rig.subnet.at(rig.clock.now() + after, [&] {
      rig.subnet.take_down(at("b0", 36));
      rig.subnet.bring_up(at("b0", 36));
    });
  }
  EXPECT_THAT(findings(), ElementsAre("error link-flapping: b0 port 36 <-> spine2 port 10 went down 2 times"));
}

TEST_F(Links, ARebootBetweenTwoSnapshotsIsNoFlap) {
  const Fabric before = survey();
  rig.clock.sleep_until(rig.clock.now() + 24h);
  node("gpu04 mlx5_1").firmware.edit().uptime_seconds = 600;
  set_total(at("a1", 4), Counter::link_downed, 3);
  set_total(at("a1", 4), Counter::symbol_errors, 65000);
  findings_since(before);
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean) << testing::PrintToString(lines_of(diagnosis));
}

TEST_F(Links, OneBadCableIsOneFinding) {
  set_link_rate(at("a1", 3), {Width::x1, Speed::hdr});
  set_rising(at("a1", 3), Counter::symbol_errors, 900);
  set_rising(at("gpu03 mlx5_1"), Counter::link_error_recoveries, 5);
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("error link-degraded: a1 port 3 <-> gpu03 mlx5_1 port 1")));
  EXPECT_THAT(first_fault().also, ElementsAre(checks::Check::link_flapping, checks::Check::link_errors));
}

TEST_F(Links, ADeadUplinkIsOneFindingWithItsLastKnownPeer) {
  const Fabric before = survey();
  rig.clock.sleep_until(rig.clock.now() + 1h);
  set_total(at("b1", 34), Counter::symbol_errors, 4000);
  rig.subnet.take_down(at("b1", 34));
  EXPECT_THAT(findings_since(before),
              ElementsAre("warning link-down: b1 port 34 is down (last known peer: spine1 port 12)"));
  EXPECT_THAT(first_fault().also, testing::Contains(checks::Check::uplinks_uneven));
}

TEST_F(Links, ADeadUplinkIsOneWarningWithoutASnapshotToo) {
  set_total(at("b1", 34), Counter::symbol_errors, 4000);
  set_total(at("spine1", 12), Counter::symbol_errors, 2500);
  rig.subnet.take_down(at("b1", 34));
  EXPECT_THAT(findings(), ElementsAre("warning link-down: b1 port 34 is down (likely peer: spine1 port 12)"));
}

TEST_F(Links, APortStuckInTrainingIsAWarning) {
  port(at("b1", 25)).link.edit().physical_state = PhysicalState::training;
  EXPECT_THAT(findings(), ElementsAre("warning link-down: b1 port 25 is stuck in training"));
}

TEST_F(Links, CongestionIsBlamedOnItsRootAlone) {
  // A tick is the time of eight bytes, so these wait half of the time.
  for (const PortRef waiting : {at("b2", 4), at("spine1", 13), at("a2", 33), at("gpu01 mlx5_2")}) {
    set_rising(waiting, Counter::xmit_wait, 25e9 / 8 / 2);
  }
  EXPECT_THAT(findings(), ElementsAre("warning congestion: b2 port 4 <-> gpu12 mlx5_2 port 1 is the root of "
                                      "congestion: the host takes data too slowly"));
  EXPECT_EQ(first_fault().evidence,
            "it sends at 0% of its rate; it waits 50% of the time; 3 ports upstream wait because of it");
}

TEST_F(Links, ASenderThatWaitsIsAFabricAtWork) {
  set_rising(at("gpu01 mlx5_2"), Counter::xmit_wait, 25e9 / 8 / 2);
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("note congestion")));
}

TEST_F(Links, UnreadCountersRuleOutACleanVerdict) {
  behaviour("b2").ignored_class = mad::Class::performance;
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::unknown);
  EXPECT_THAT(diagnosis.unseen, ElementsAre(testing::StartsWith("the counters of b2: no answer; a hung device")));
}

}  // namespace
}  // namespace fabric_inspect::test
