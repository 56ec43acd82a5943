#include <gmock/gmock.h>

#include "stage.hpp"

namespace fabric_inspect::tui {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Views : public testing::Test, public test::Stage {
 protected:
  Slot host(int number) const { return maker.slot("node" + std::to_string(number) + " mlx5_0"); }
  void fill(Slot slot, Counter counter) { maker.samples[slot].values.set_from_field(counter, 0xFFFF, 16); }
};

TEST_F(Views, MeasureLoadAgainstTheLinksDataRate) {
  show([&] { maker.send(host(3), 12.5e9); });
  EXPECT_THAT(selection(), ContainsRegex("node3 .* 100 Gb/s .* 50% .* 0 b/s .* 0% "));
  EXPECT_THAT(lines()[0], HasSubstr("traffic 100 Gb/s"));
  EXPECT_THAT(lines()[1], HasSubstr("healthy"));
  press({"u"});
  EXPECT_THAT(selection(), HasSubstr("12.5 GB/s"));
}

TEST_F(Views, ShowASilentHostAsStaleWithItsAgeAndNeverAsIdle) {
  show();
  maker.samples[host(2)].missing = Cause::no_answer;
  for (int i = 0; i < 3; ++i) show();
  EXPECT_THAT(line_with(" node2  "), AllOf(HasSubstr("stale 3"), Not(HasSubstr("0 b/s"))));
  EXPECT_THAT(lines()[1], HasSubstr("1 stale"));
  EXPECT_THAT(lines()[2], HasSubstr("No counters from node2 mlx5_0"));
}

TEST_F(Views, PutRisingErrorsBeforeSaturatedAndOldOnes) {
  maker.raise(host(1), Counter::rcv_errors, 5000);
  fill(host(2), Counter::symbol_errors);
  show([&] { maker.raise(host(3), Counter::symbol_errors, 2); });
  show([&] { maker.raise(host(3), Counter::symbol_errors, 1); });
  press({"4"});
  EXPECT_THAT(lines()[5], ContainsRegex("node3.*leaf2:1 +SymbolErrorCounter +\\+1 +\\+3 +3 "));
  EXPECT_THAT(lines()[6], ContainsRegex("node2.* unknown +at maximum"));
  EXPECT_THAT(lines()[7], ContainsRegex("node1.* 5,000"));
  EXPECT_THAT(line_with("When it rises"), HasSubstr("cable"));
}

TEST_F(Views, NameTheRootOfCongestionApartFromItsVictims) {
  show([&] {
    maker.send(maker.slot("leaf2", 1), 24.9e9);
    for (const Slot waiting : {maker.slot("spine", 2), maker.slot("leaf1", 3)})
      maker.raise(waiting, Counter::xmit_wait, 4'000'000'000);
  });
  press({"5"});
  EXPECT_THAT(selection(), ContainsRegex("root +leaf2:1 +node3 mlx5_0 .*link is full"));
  EXPECT_THAT(line_with("spine:2"), HasSubstr("victim"));
  EXPECT_THAT(line_with("leaf1:3"), HasSubstr("victim"));
}

TEST_F(Views, CallTheStallUnknownWhereItsCounterIsFull) {
  fill(maker.slot("leaf1", 3), Counter::xmit_wait);
  show();
  press({"5"});
  EXPECT_THAT(selection(), ContainsRegex("unknown +leaf1:3 .* unknown"));
}

TEST_F(Views, CountALostLinkOnceAndRememberItsEnds) {
  show();
  show([&] { maker.unplug(maker.slot("leaf1", 3)); });
  EXPECT_THAT(lines()[1], HasSubstr("links: 1 down"));
  press({"3", "/", "d", "o", "w", "n", "Enter"});
  EXPECT_THAT(selection(), ContainsRegex("(leaf1:3 +was spine:1|spine:1 +was leaf1:3).* down"));
  EXPECT_THAT(lines()[2], HasSubstr("1/1"));
}

TEST_F(Views, KeepAHostThatHasLeftTheFabricAsDownInItsJob) {
  maker.now.jobs =
      std::make_shared<monitor::JobList>(monitor::JobList{{{"41", "ada", "train", {"node1", "node4", "node9"}}}});
  show();
  show([&] {
    maker.unplug(host(4));
    maker.stop_watching(host(4));
  });
  EXPECT_THAT(line_with(" node4  "), HasSubstr("down"));
  size.width = 200;
  press({"7"});
  EXPECT_THAT(selection(), HasSubstr("1 down, 1 unseen"));
}

TEST_F(Views, NameNoRootWhereTheTrailLeavesTheWatchedPorts) {
  maker.stop_watching(maker.slot("spine", 2));
  show([&] { maker.raise(maker.slot("leaf1", 3), Counter::xmit_wait, 4'000'000'000); });
  press({"5"});
  EXPECT_THAT(selection(), ContainsRegex("furthest +leaf1:3 .*out of sight"));
}

TEST_F(Views, FilterByAHostList) {
  show();
  press({"/", "n", "o", "d", "e", "[", "2", "-", "3", "]", "Enter"});
  EXPECT_THAT(lines()[2], HasSubstr("1/2"));
  EXPECT_THAT(selection(), HasSubstr("node2"));
}

TEST_F(Views, MapEachPortToACell) {
  show([&] {
    maker.send(host(2), 25e9);
    maker.raise(host(3), Counter::rcv_errors, 100);
  });
  press({"6"});
  EXPECT_THAT(line_with("spine @"), HasSubstr("@▁··"));
  EXPECT_THAT(line_with("leaf1 "), HasSubstr("leaf1 ▁█▁·   leaf2 !▁▁·"));
  press({"Down", "Right", "Enter"});
  EXPECT_THAT(lines()[3], HasSubstr("leaf1:2 ─ node2 mlx5_0"));
}

TEST_F(Views, SumAJobsHostsOrSayWhyThereAreNone) {
  maker.now.jobs = std::make_shared<monitor::JobList>(monitor::JobList{.problem = "squeue did not answer"});
  show();
  press({"7"});
  EXPECT_THAT(line_with("No jobs"), HasSubstr("squeue did not answer"));

  maker.now.jobs =
      std::make_shared<monitor::JobList>(monitor::JobList{{{"41", "ada", "train", {"node1", "node4", "node9"}}}});
  show([&] {
    for (const int number : {1, 2, 4}) maker.send(host(number), 5e9);
  });
  EXPECT_THAT(selection(), ContainsRegex("41 +ada +train .* 80.0 Gb/s .* 20% "));
  EXPECT_THAT(line_with("Only 2 of its 3 hosts"), HasSubstr("node[1,4,9]"));
}

TEST_F(Views, KeepErrorsThatGoOnAsOneEvent) {
  for (int i = 0; i < 5; ++i) show([&] { maker.raise(host(1), Counter::symbol_errors, 2); });
  press({"8"});
  EXPECT_THAT(selection(), HasSubstr("SymbolErrorCounter +10, until"));
  EXPECT_THAT(lines()[2], HasSubstr("1/1"));
}

TEST_F(Views, NeverCallAFabricHealthyThatCannotBeRead) {
  maker.now.outage = "mlx5_0 port 1 is down";
  show();
  EXPECT_THAT(lines()[1], HasSubstr("health unknown"));
  EXPECT_THAT(lines()[2], HasSubstr("mlx5_0 port 1 is down"));
}

}  // namespace
}  // namespace fabric_inspect::tui
