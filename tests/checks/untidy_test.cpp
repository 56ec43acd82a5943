// What real fabrics do that a tidy one does not.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "checks/check_rig.hpp"
#include "mad/performance.hpp"
#include "support/current_clusters.hpp"
#include "support/fabric_builder.hpp"
#include "survey/checkup.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;
using Untidy = CheckRig;

TEST_F(Untidy, ADeadLeafIsFoundWithoutAnEarlierSnapshot) {
  for (PortNumber uplink = 33; uplink <= 36; ++uplink) rig.subnet.take_down(at("b3", uplink));
  EXPECT_THAT(findings(),
              testing::Contains(HasSubstr("warning link-down: a switch below spine[1-2] seems to be gone")));
}

TEST_F(Untidy, ASpineWithAHostStillFacesLeaves) {
  for (const auto& [spine, host] : {std::pair("spine1", "gpu01 mlx5_1"), {"spine2", "gpu02 mlx5_1"}}) {
    const LinkEnd link = port(at(host)).link;
    unplug(at(host));
    rig.subnet.edit().connect(at(spine, 40), at(host));
    edit_both_ends(at(host), [&](LinkEnd& end) { end = link; });
  }
  for (PortNumber uplink = 33; uplink <= 36; ++uplink) rig.subnet.take_down(at("b3", uplink));
  EXPECT_THAT(findings(), testing::Contains(HasSubstr("seems to be gone")));
}

TEST_F(Untidy, TheLastHostOfEveryLeafMayBeOff) {
  for (const char* host : {"gpu08", "gpu16"}) {
    for (int rail = 0; rail < 4; ++rail) rig.subnet.take_down(at(fmt::format("{} mlx5_{}", host, rail)));
  }
  findings();
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
}

TEST_F(Untidy, ARebootHidesNeitherManyFlapsNorTheErrorsSince) {
  const Fabric before = survey();
  rig.clock.sleep_until(rig.clock.now() + 5min);
  for (const char* adapter : {"gpu04 mlx5_1", "gpu05 mlx5_1"}) node(adapter).firmware.edit().uptime_seconds = 100;
  set_total(at("a1", 4), Counter::link_downed, 50);
  set_total(at("a1", 5), Counter::link_downed, 1);
  set_total(at("gpu05 mlx5_1"), Counter::fec_uncorrectable_blocks, 60'000);
  EXPECT_THAT(findings_since(before),
              ElementsAre(HasSubstr("gpu04 mlx5_1 port 1 went down 50 times"), HasSubstr("error link-errors: gpu05")));
}

TEST_F(Untidy, ASwitchThatRebootedBlamesNoCable) {
  const Fabric before = survey();
  rig.clock.sleep_until(rig.clock.now() + 12h);
  node("spine1").firmware.edit().uptime_seconds = 600;
  for (PortNumber number = 1; number <= 16; ++number) {
    set_total(*port(at("spine1", number)).peer, Counter::link_downed, 1);
    set_total(*port(at("spine1", number)).peer, Counter::symbol_errors, 400);
  }
  findings_since(before);
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
  findings();
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
}

TEST_F(Untidy, RebootsExplainOnlySoMuch) {
  set_total(at("a1", 4), Counter::link_downed, 255);
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("warning link-flapping: a1 port 4")));
}

TEST_F(Untidy, LinksThatHaveSlowedDownTogetherAreNoDesign) {
  const Fabric before = survey();
  for (PortNumber number = 1; number <= 8; ++number) set_link_rate(at("a1", number), {Width::x4, Speed::edr});
  EXPECT_THAT(findings_since(before), testing::Contains(HasSubstr("error link-degraded: 8 links run at 4xEDR")));
  for (PortNumber number = 1; number <= 8; ++number) set_link_rate(at("a1", number), {Width::x4, Speed::sdr});
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("error link-degraded: 8 links run at 4xSDR")));
}

TEST(Planes, OfAChipThatIsGoneAreMissed) {
  SimRig rig(sim::planar_cluster());
  for (const Port& port : std::vector(rig.subnet.truth().nodes[index_of(rig.subnet.truth(), "plane4")].ports.items())) {
    if (port.peer) rig.subnet.take_down(*port.peer);
  }
  const checks::Diagnosis diagnosis = checks::diagnose(rig.walk());
  EXPECT_THAT(lines_of(diagnosis),
              testing::Contains("error link-degraded: 6 ports have 3 planes of 1xXDR, not 4xXDR: xdr[01-06]"));
  EXPECT_THAT(diagnosis.findings.at(0).faults[0].remedy, HasSubstr("a chip of the switch is missing"));
}

TEST_F(Untidy, LidsThatMoveDuringAWatchBookNoRise) {
  set_total(at("gpu05 mlx5_2"), Counter::symbol_errors, 77);
  rig.subnet.at(rig.clock.now() + 600ms, [&] {
    std::swap(port(at("gpu05 mlx5_2")).address.edit().lid, port(at("gpu06 mlx5_2")).address.edit().lid);
  });
  EXPECT_THAT(findings(), testing::Not(testing::Contains(HasSubstr("gpu06"))));
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::unknown);
  EXPECT_THAT(diagnosis.unseen, testing::Contains(HasSubstr("gpu")));
}

TEST_F(Untidy, APauseOfThisProcessIsNoSilenceOfADevice) {
  for (int i = 1; i < 40; ++i) {
    rig.subnet.at(rig.clock.now() + i * 2501ms - 2500ms, [&] { rig.clock.sleep_until(rig.clock.now() + 2500ms); });
  }
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
}

TEST_F(Untidy, AWatchThatIsCutShortReportsWhatItHasSeen) {
  set_rising(at("gpu05 mlx5_2"), Counter::symbol_errors, 500);
  Fabric fabric = rig.walk();
  const auto first =
      survey::survey_for_checks(rig.scheduler, fabric, question, {1h, [&] { return rig.seconds() > 3; }});
  diagnosis = checks::diagnose(fabric, &first.value());
  EXPECT_THAT(lines_of(diagnosis), ElementsAre(HasSubstr("is taking errors")));
  EXPECT_LT(diagnosis.watched.value(), 4s);
}

TEST_F(Untidy, ARefusalIsSaidAndLosesOnlyItsOwnCounters) {
  behaviour("gpu05 mlx5_2").refused_counters = mad::kPortCountersExtended;
  set_total(at("gpu05 mlx5_2"), Counter::symbol_errors, 7000);
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("has old errors, far more"),
                                      "note link-errors: 1 port gave no 64-bit counters: gpu05"));
  behaviour("gpu05 mlx5_2").refused_counters = mad::kPortCounters;
  findings();
  EXPECT_THAT(diagnosis.unseen, ElementsAre("the short error counters of gpu05: 1 port refuses PortCounters"));
}

TEST_F(Untidy, TheLimitOfErrorsFollowsTheSpeed) {
  for (PortNumber number = 1; number <= 8; ++number) set_link_rate(at("a1", number), {Width::x4, Speed::fdr});
  const Fabric before = survey();
  rig.clock.sleep_until(rig.clock.now() + 1h);
  set_total(at("a1", 5), Counter::symbol_errors, 60);   // 3e-13
  set_total(at("a2", 5), Counter::symbol_errors, 220);  // the same, at HDR
  const std::vector<std::string> lines = findings_since(before);
  EXPECT_THAT(lines, testing::Contains("error link-errors: a2 port 5 <-> gpu05 mlx5_2 port 1 is taking errors"));
  EXPECT_THAT(lines, testing::Not(testing::Contains(testing::ContainsRegex("error link-errors: a1|old"))));
}

TEST(Planes, CountTogetherAgainstTheExpectedRate) {
  SimRig rig(sim::planar_cluster());
  const checks::FabricQuestion question{.expected_rate = LinkRate{Width::x4, Speed::xdr}};
  EXPECT_THAT(lines_of(checks::diagnose(rig.walk(), nullptr, question)), IsEmpty());
  rig.subnet.take_down({2, 3});
  EXPECT_THAT(
      lines_of(checks::diagnose(rig.walk(), nullptr, question)),
      testing::Contains("error link-degraded: plane1 port 3 <-> xdr03 mlx5_0 port 1 has 3 planes of 1xXDR, not 4xXDR"));
}

TEST(Models, OfBullAreMellanoxSiliconUnderOtherIds) {
  EXPECT_TRUE(is_mellanox_silicon(kBullVendor, 0x1B33));
  EXPECT_EQ(model_name(kBullVendor, 0x1B33), "Bull ConnectX-3");
  EXPECT_FALSE(is_mellanox_silicon(0x001175, 0x1B33));
  EXPECT_EQ(model_name(kMellanoxVendor, 41695), "BlueField-4");
}

}  // namespace
}  // namespace fabric_inspect::test
