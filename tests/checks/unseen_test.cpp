// What the readings cannot show is never called clean.
#include "checks/check_rig.hpp"
#include "support/fabric_builder.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;

class Blind : public CheckRig {
 protected:
  /// Takes a survey, and lets a day pass.
  Fabric yesterday() {
    Fabric before = survey();
    rig.clock.sleep_until(rig.clock.now() + 24h);
    return before;
  }
  Fabric excerpt(const topology::Selector& selector) {
    Fabric fabric = survey();
    topology::narrow(fabric, topology::select_part(fabric, selector));
    return fabric;
  }
  void switch_off(std::string_view name) {
    for (const Port& each : std::vector(node(name).ports.items())) {
      if (each.peer) unplug(at(name, each.number));
    }
  }
};

/// As a device with 16 bits for it would have told.
void fill_counter(Fabric& fabric, PortRef at, Counter counter) {
  auto reading = std::make_shared<CounterReading>(*fabric.port(at).counters);
  reading->values.set_from_field(counter, 65535, 16);
  fabric.port(at).counters = *reading;
}

TEST_F(Blind, ACounterThatIsStuckAtItsMaximumCannotRise) {
  set_total(at("a3", 2), Counter::link_downed, 1);
  Fabric before = yesterday();
  Fabric now = survey();
  for (Fabric* each : {&before, &now}) fill_counter(*each, {index_of(now, "a3"), 2}, Counter::symbol_errors);
  diagnosis = checks::diagnose(now, &before);
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::unknown);
  EXPECT_THAT(diagnosis.unseen, ElementsAre(HasSubstr("whether SymbolErrorCounter rises at a3 port 2: it is stuck")));

  EXPECT_EQ(checks::diagnose(now, &before, {.selector = {{"gpu03", "gpu04"}}}).verdict, checks::Verdict::clean);
  EXPECT_EQ(checks::diagnose(now, &before, {.rules = {.skip = {checks::Check::link_errors}}}).verdict,
            checks::Verdict::clean);
  EXPECT_EQ(checks::diagnose(now, &before, {.rules = {.ignore = {"link-errors gpu02", "list"}}}).verdict,
            checks::Verdict::clean);
}

TEST_F(Blind, SoCannotOneOfDropsOrWaits) {
  Fabric before = yesterday();
  Fabric now = survey();
  for (Fabric* each : {&before, &now}) {
    for (const Counter counter : {Counter::xmit_discards, Counter::xmit_wait}) {
      fill_counter(*each, {index_of(now, "a3"), 2}, counter);
    }
  }
  EXPECT_THAT(checks::diagnose(now, &before).unseen,
              ElementsAre(HasSubstr("PortXmitDiscards"), HasSubstr("PortXmitWait")));
}

TEST_F(Blind, AClearedCounterRoseByAtLeastWhatItHolds) {
  set_total(at("a1", 3), Counter::rcv_errors, 90);
  set_total(at("a1", 3), Counter::rx_data, 1e15);
  const Fabric before = yesterday();
  set_total(at("a1", 3), Counter::rcv_errors, 80);
  set_total(at("a1", 3), Counter::rx_data, 1e6);
  EXPECT_THAT(findings_since(before),
              ElementsAre("error link-errors: a1 port 3 <-> gpu03 mlx5_1 port 1 is taking errors"));
  EXPECT_THAT(first_fault().evidence, HasSubstr("PortRcvErrors +80 or more (cleared in between)"));

  set_total(at("a1", 3), Counter::rcv_errors, 0);
  EXPECT_THAT(findings_since(before), IsEmpty());
  EXPECT_THAT(diagnosis.unseen, ElementsAre("all that rose at a1 port 3: the counters were cleared in between"));
}

TEST_F(Blind, ClearingIsARebootOnlyIfTheLinkWentDown) {
  question.rules.skip = {checks::Check::firmware_mixed};  // so that no uptime tells
  const PortRef adapter = at("gpu03 mlx5_1");
  set_total(adapter, Counter::tx_data, 1e9);
  set_total(adapter, Counter::symbol_errors, 60000);
  const Fabric before = yesterday();
  set_total(adapter, Counter::tx_data, 5);
  set_total(adapter, Counter::symbol_errors, 50000);
  EXPECT_THAT(findings_since(before), ElementsAre(HasSubstr("error link-errors: gpu03 mlx5_1")));

  set_total(adapter, Counter::symbol_errors, 12);
  set_total(at("a1", 3), Counter::link_downed, 1);
  findings_since(before);
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean) << testing::PrintToString(lines_of(diagnosis));
}

TEST_F(Blind, PortsThatTheFirstReadingLacksWereNotWatched) {
  const Fabric before = excerpt({{"gpu01", "gpu02"}});
  rig.clock.sleep_until(rig.clock.now() + 1h);
  question.selector.hosts = {"gpu01", "gpu02"};
  findings_since(before);
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
  for (const char* other : {"gpu01", "gpu04"}) {
    question.selector.hosts = {other, "gpu03"};
    findings_since(before);
    EXPECT_THAT(diagnosis.unseen, ElementsAre(testing::ContainsRegex("^what rose at a.0-3.,gpu.?03.*: the earlier")));
  }
}

TEST_F(Blind, AnExcerptIsNotBlamedForWhatItLeavesOut) {
  port(at("gpu16 mlx5_0")).address.edit().capabilities->mask |= capability::kIsSm;
  rig.subnet.edit().managers->push_back({at("gpu16 mlx5_0"), ManagerState::standby, 3, 1});
  for (const topology::Selector& selector :
       {topology::Selector{{"gpu01", "gpu16"}}, {{"gpu15", "gpu16"}, "mlx5_0"}, {{}, "mlx5_1"}}) {
    const Fabric part = excerpt(selector);
    EXPECT_FALSE(part.managers);
    diagnosis = checks::diagnose(part);
    EXPECT_THAT(lines_of(diagnosis), IsEmpty());
    EXPECT_THAT(diagnosis.unseen, ElementsAre(HasSubstr("the file holds only a part of the fabric")));
  }
  diagnosis = checks::diagnose(excerpt({{"gpu01", "gpu16"}}), nullptr, {.selector = {{"gpu01", "gpu02"}}});
  EXPECT_THAT(lines_of(diagnosis), IsEmpty());
  EXPECT_THAT(diagnosis.unseen, ElementsAre(testing::StartsWith("gpu02, and the other nodes")));
}

TEST_F(Blind, AVerdictWithoutAnyCheckIsUnknown) {
  const Fabric cabling = rig.walk();
  EXPECT_EQ(checks::diagnose(cabling, nullptr, {.rules = {.only = {checks::Check::link_errors}}}).verdict,
            checks::Verdict::unknown);
  EXPECT_EQ(checks::diagnose(survey(), nullptr, {.rules = {.only = {checks::Check::link_errors}}}).verdict,
            checks::Verdict::clean);
}

TEST_F(Blind, ALeafThatIsGoneIsOneFindingWithItsHosts) {
  const Fabric before = yesterday();
  switch_off("b2");
  const std::string gone = "error link-down: b2 is gone, and so is the way to gpu[09-16]";
  EXPECT_THAT(findings_since(before), ElementsAre(gone));
  EXPECT_EQ(diagnosis.findings.at(0).hosts().size(), 8U);
  EXPECT_THAT(first_fault().remedy, HasSubstr("power"));
  question.selector.hosts = {"gpu01", "gpu09"};
  EXPECT_THAT(findings_since(before), ElementsAre(gone));
  question.selector.hosts = {"gpu01", "gpu02"};
  EXPECT_THAT(findings_since(before), IsEmpty());

  for (const char* leaf : {"b0", "b1", "b3"}) switch_off(leaf);
  question.selector.hosts = {"gpu01", "gpu09"};
  EXPECT_THAT(findings_since(before), ElementsAre(HasSubstr("error host-missing: gpu09 is gone with b")));
}

TEST_F(Blind, ASpineThatIsGoneIsAWarning) {
  const Fabric before = yesterday();
  switch_off("spine2");
  EXPECT_THAT(findings_since(before), ElementsAre("warning link-down: spine2 is gone"));
}

TEST_F(Blind, ASilentLeafNamesItsHosts) {
  const Fabric before = yesterday();
  behaviour("b2").is_silent = true;
  findings_since(before);
  EXPECT_THAT(first_fault().evidence, HasSubstr("it was the way to gpu[09-16]"));
}

TEST_F(Blind, ASilentSpineIsOneFindingForAJobToo) {
  behaviour("spine2").is_silent = true;
  EXPECT_THAT(findings({"gpu01", "gpu09"}), ElementsAre(HasSubstr("error node-silent: 16 uplinks lead to a switch")));
}

}  // namespace
}  // namespace fabric_inspect::test
