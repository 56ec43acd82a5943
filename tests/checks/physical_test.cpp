// The checks of error rates, modules and sensors, on faults planted in a simulated pod.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "checks/check_rig.hpp"
#include "checks/fabric/physical/error_rates.hpp"
#include "sim/clusters.hpp"
#include "support/physical_rig.hpp"
#include "support/property.hpp"

namespace fabric_inspect::test {

namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::StartsWith;

struct PhysicalChecks : testing::Test, PhysicalRig {
  PhysicalChecks() {
    question.rules.only = checks::parse_check_names(
        "bit-errors,link-margin,module-limits,module-firmware,chip-hot,fan-failed,supply-failed");
  }

  std::vector<std::string> findings(const Fabric* since = nullptr) {
    diagnosis = checks::diagnose(read(), since, question);
    return lines_of(diagnosis);
  }
  const checks::Fault& fault() const { return diagnosis.findings.at(0).faults.at(0); }
  static sim::Signal::Rates raw(double ber) { return {.lane_ber = {ber, ber, ber, ber}}; }
  sim::Signal& signal(std::string_view node, PortNumber port = 1) { return layer().signal(at(node, port)); }
  void wait(Duration time) { clock.sleep_until(clock.now() + time); }

  checks::FabricQuestion question;
  checks::Diagnosis diagnosis;
};

TEST_F(PhysicalChecks, CallASoundPodClean) {
  subnet.take_down(at("leaf2", 2));
  EXPECT_THAT(findings(), IsEmpty()) << "the dark half of a twin module is no alarm";
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
}

TEST_F(PhysicalChecks, AreSkippedWithoutTheOptionAndLeaveTheVerdict) {
  question.rules.only.clear();
  EXPECT_FALSE(question.readings().has(ReadingKind::physical));
  diagnosis = checks::diagnose(walk(), nullptr, question);
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
  EXPECT_EQ(std::ranges::count_if(diagnosis.skipped,
                                  [](const checks::Skipped& each) { return each.detail.ends_with("--physical"); }),
            7);
}

TEST_F(PhysicalChecks, NameLinksAboveTheirLimitWorstFirstAndEachOnce) {
  signal("gpu2").set(raw(7e-6));
  signal("gpu3").set(raw(2e-5));
  signal("leaf1", 3).set(raw(3e-5));
  signal("gpu5").set({.effective_ber = 9e-11});
  signal("gpu6").set(raw(4e-6));
  EXPECT_THAT(findings(),
              ElementsAre("error bit-errors: gpu5 port 1 <-> leaf2 port 1 (1/1/1) has a high effective BER: 9.0e-11",
                          "error bit-errors: leaf1 port 3 (1/2/1) <-> gpu3 port 1 has a high raw BER: 3.0e-05",
                          "warning bit-errors: gpu2 port 1 <-> leaf1 port 2 (1/1/2) has a high raw BER: 7.0e-06"));
  EXPECT_THAT(fault().evidence, AllOf(HasSubstr("from the totals of 9d"), HasSubstr(layer().module(at("gpu5"))->serial),
                                      HasSubstr("the light arrives well")));
}

TEST_F(PhysicalChecks, TakeTheLimitOfTheMediumAndTheFec) {
  for (const PortRef end : {at("gpu1"), at("leaf1", 1)}) layer().module(end)->kind = ModuleKind::passive_copper;
  signal("gpu1").set(raw(2e-6));
  signal("gpu5").set(raw(2e-6));
  signal("gpu6").fec = signal("leaf2", 2).fec = 7;
  signal("gpu6").set({.effective_ber = 1e-12});
  signal("gpu7").set({.effective_ber = 1e-12});
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("gpu6 port 1"), HasSubstr("gpu1 port 1")));
}

TEST_F(PhysicalChecks, DoNotCallALinkCleanThatHasOnlyBegunToCount) {
  signal("gpu2").clear(clock.now());
  signal("gpu2").set({.lane_ber = {1e-9, 1e-9, 1e-9, 1e-9}, .symbol_ber = 1e-14});
  wait(10min);
  EXPECT_THAT(findings(), IsEmpty()) << "three errors prove nothing";
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::unknown);
  EXPECT_THAT(diagnosis.unseen, ElementsAre(HasSubstr("1 link are not yet known (gpu2)")));

  signal("gpu2").set({.symbol_ber = 1e-12});
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("high symbol BER"))) << "250 do";
  signal("gpu2").set({});
  wait(2h);
  findings();
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
}

TEST_F(PhysicalChecks, JudgeTheDifferencesWhereTheWindowIsLongEnough) {
  signal("gpu2").set({.lane_ber = {1e-9, 1e-9, 1e-9, 1e-9}, .symbol_ber = 1e-12});
  const Fabric before = read();
  signal("gpu2").change(raw(1e-9), clock.now());
  signal("gpu3").change({.lane_ber = {1e-9, 1e-9, 1e-9, 1e-9}, .effective_ber = 1e-9}, clock.now());
  wait(5s);
  EXPECT_THAT(findings(&before), ElementsAre(HasSubstr("gpu2 port 1"), HasSubstr("gpu3 port 1")));
  EXPECT_THAT(fault().evidence, HasSubstr("from the totals")) << "five seconds excuse nothing";
  wait(15min);
  EXPECT_THAT(findings(&before),
              ElementsAre(HasSubstr("gpu3 port 1 <-> leaf1 port 3 (1/2/1) has a high effective BER: 1.0e-09")));
  EXPECT_THAT(fault().evidence, HasSubstr("from the differences over 15m"));

  signal("gpu3").clear(clock.now());
  wait(1min);
  findings(&before);
  EXPECT_THAT(fault().evidence, HasSubstr("from the totals of 1m")) << "no differences across a clearing";
}

TEST_F(PhysicalChecks, FindMarginLostInTheHistogramInALaneAndOverTime) {
  const Fabric before = read();
  signal("gpu2").set({.lane_ber = {3e-7, 3e-7, 3e-7, 3e-7}, .burst = 0.16});
  signal("gpu3").set({.lane_ber = {1e-9, 2e-9, 4e-6, 1e-9}});
  signal("gpu5").set({.lane_ber = {1e-12, 1e-12, 1e-8, 1e-12}});
  EXPECT_THAT(
      findings(),
      ElementsAre(AllOf(StartsWith("warning link-margin: gpu2"), HasSubstr("up to 14 errors, and it repairs 15")),
                  AllOf(StartsWith("warning link-margin: gpu3"), HasSubstr("lane 2 is far worse"))));
  question.selector.hosts = {"gpu6", "gpu7"};
  signal("gpu6").change(raw(9e-7), clock.now());
  wait(1h);
  EXPECT_THAT(findings(&before),
              ElementsAre(AllOf(HasSubstr("gpu6"), HasSubstr("has climbed"), HasSubstr("to 9.0e-07"))));
}

TEST_F(PhysicalChecks, TellADirtyConnectorFromAWeakTransmitter) {
  layer().lane(at("gpu2"), 1).rx_microwatts = 100;
  signal("gpu2").set({.lane_ber = {1e-9, 2e-4, 1e-9, 1e-9}});
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error bit-errors: gpu2")));
  EXPECT_THAT(fault().also, ElementsAre(checks::Check::link_margin, checks::Check::module_limits));
  EXPECT_THAT(fault().evidence, HasSubstr("lane 1 leaves leaf1 port 2 (1/1/2) well"));
  EXPECT_THAT(fault().remedy, StartsWith("clean the fibre's connectors, first at gpu2 port 1"));

  layer().lane(at("leaf1", 2), 1).tx_microwatts = 130;
  EXPECT_EQ(findings().size(), 1U);
  EXPECT_EQ(fault().remedy, "replace the module at leaf1 port 2 (1/1/2), whose transmitter is weak");
}

TEST_F(PhysicalChecks, ExplainTheLaneInAlarmBeforeOneThatOnlyDiffers) {
  layer().lane(at("gpu2"), 1).rx_microwatts = 100;
  layer().lane(at("leaf1", 2), 0).tx_microwatts /= 2.5;
  EXPECT_EQ(findings().size(), 1U);
  EXPECT_THAT(fault().remedy, StartsWith("clean the fibre's connectors, first at gpu2 port 1"));
}

TEST_F(PhysicalChecks, NeverAskToCleanAnActiveCable) {
  layer().lane(at("store1"), 0).rx_microwatts = 100;
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("receive power is too low")));
  EXPECT_THAT(fault().remedy, HasSubstr("replace the cable"));
}

TEST_F(PhysicalChecks, NameAHotTwinModuleOnce) {
  layer().module(at("leaf2", 1))->celsius = 84;
  EXPECT_THAT(
      findings(),
      ElementsAre("error module-limits: leaf2 port 1 (1/1/1) <-> gpu5 port 1: the module's temperature is too high"));
  EXPECT_THAT(fault().evidence,
              AllOf(HasSubstr("84 C, above its alarm limit of 80 C"), HasSubstr("also serves leaf2 port 2")));
}

TEST_F(PhysicalChecks, CoolAHotModuleBeforeTheFarOneIsReplaced) {
  layer().module(at("leaf2", 1))->celsius = 84;
  signal("gpu5").set({.lane_ber = {2e-4, 2e-4, 2e-4, 2e-4}});
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error bit-errors: gpu5")));
  EXPECT_THAT(fault().remedy, StartsWith("check the airflow and the fans at leaf2 port 1"));
}

TEST_F(PhysicalChecks, FindMixedFirmwareWithinOnePartOnly) {
  layer().module(at("leaf2", 1))->firmware = {46, 120, 10};
  layer().module(at("store1"))->firmware = layer().module(at("store2"))->firmware = {38, 100, 122};
  EXPECT_THAT(
      findings(),
      ElementsAre(
          "warning module-firmware: the module at leaf2 port 1 (1/1/1) runs firmware 46.120.10, not 46.130.23"));
}

TEST_F(PhysicalChecks, FindAHotChipAFailedFanAndAFailedSupply) {
  chassis("gpu4").celsius = 108;
  chassis("leaf1").fan_rpm[2] = 0;
  chassis("spine").are_supplies_sound[0] = false;
  EXPECT_THAT(findings(), ElementsAre("error chip-hot: gpu4 is hot: its chip has a temperature of 108 C",
                                      "warning fan-failed: leaf1 has a failed fan",
                                      "warning supply-failed: spine has a failed power supply"));
  EXPECT_THAT(diagnosis.findings.at(1).faults.at(0).evidence, StartsWith("fan 3 has stopped"));
}

TEST_F(PhysicalChecks, TakeALackOfSupportForNoFaultAndSilenceForNoProof) {
  chassis("leaf2").announces_registers = false;
  EXPECT_THAT(findings(), ElementsAre("note bit-errors: error rates are not supported at 6 ports: leaf2"));
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
  subnet.behaviour(at("gpu3").node).ignored_attribute = mad::kRegisterGet;
  findings();
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::unknown);
  EXPECT_THAT(diagnosis.unseen, testing::Contains(StartsWith("the error rates of gpu3: no answer")));
}

/// A real fabric of 30,458 ports had a median raw BER of 4e-9, 1% above 1e-7 and 19 ports above 1e-5.
TEST(PhysicalChecksAtScale, NameAFewDozenLinksOfALargeFabric) {
  Fabric fabric = sim::fat_tree(5000);
  Dice dice(1);
  const auto uniform = [&] { return dice.between(1, 1'000'000) / 1e6; };
  for (Node& node : fabric.nodes) {
    for (Port& port : node.ports) {
      if (!port.peer) continue;
      const double above = uniform();
      const double ber =
          above < 0.01 ? 1e-7 * std::pow(0.01 / above, 1 / 0.6) : 4e-9 * std::pow(25, (0.5 - above) / 0.49);
      Gauges rates;
      rates.add(Gauge::raw_ber, ber);
      for (int lane = 0; lane < 4; ++lane) rates.add(Gauge::lane_raw_ber, ber * std::pow(10, 0.5 - 3 * uniform()));
      port.gauges.set(ReadingKind::physical, std::move(rates));
    }
  }
  checks::FabricQuestion question;
  question.rules.only = {checks::Check::bit_errors, checks::Check::link_margin};
  const checks::Diagnosis diagnosis = checks::diagnose(fabric, nullptr, question);
  EXPECT_THAT(diagnosis.findings.size(), AllOf(testing::Ge(24U), testing::Le(72U)));
  std::vector<double> margins;
  for (const checks::Finding& finding : diagnosis.findings) {
    const std::optional<PortRef> at = finding.faults.at(0).at;
    if (finding.check == checks::Check::bit_errors)
      margins.push_back(*checks::margin_of(Observation(fabric), {*at, *fabric.port(*at).peer}));
  }
  EXPECT_TRUE(std::ranges::is_sorted(margins));
}

}  // namespace

}  // namespace fabric_inspect::test
