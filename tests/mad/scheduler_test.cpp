#include <gtest/gtest.h>

#include <map>

#include "mad/smp.hpp"
#include "sim/clusters.hpp"
#include "support/sim_rig.hpp"

namespace fabric_inspect::mad {
namespace {

using Outcomes = std::map<Outcome, unsigned>;

/// Host N has index N - 1 and LID N.
struct SchedulerTest : testing::Test {
  void ask_hosts(NodeIndex first, NodeIndex count, unsigned times = 1, Attribute attribute = kPortCounters) {
    for (NodeIndex host = first; host < first + count; ++host) {
      const Node& node = rig.subnet.truth().nodes[host];
      for (unsigned i = 0; i < times; ++i) {
        rig.scheduler.ask(node.id, {.attribute = attribute, .destination = {*node.lid()}, .port_select = 1},
                          [this](const Answer& answer) { ++outcomes[answer.outcome]; });
      }
    }
  }

  void silence(NodeIndex first, NodeIndex count) {
    for (NodeIndex host = first; host < first + count; ++host) rig.subnet.behaviour(host).is_silent = true;
  }

  Outcomes run() {
    rig.scheduler.run_until_idle();
    return std::exchange(outcomes, {});
  }

  test::SimRig rig{sim::fat_tree(800)};
  Outcomes outcomes;
};

TEST_F(SchedulerTest, FillsItsLimitsAndNeverPassesThem) {
  ask_hosts(0, 20, 30);
  EXPECT_EQ(run(), (Outcomes{{Outcome::answered, 600}}));
  EXPECT_EQ(rig.transport.gmps.peak_at_a_device, 4U);
  ask_hosts(0, 800, 2);
  EXPECT_EQ(run(), (Outcomes{{Outcome::answered, 1600}}));
  EXPECT_EQ(rig.transport.gmps.in_all.peak, 128U);
  EXPECT_EQ(rig.transport.gmps.sent, 2200U);
}

TEST_F(SchedulerTest, LetsSilentDevicesTimeOutSideBySideWithinFourWindows) {
  ask_hosts(0, 10);
  run();
  silence(100, 700);
  ask_hosts(100, 700);
  EXPECT_EQ(run(), (Outcomes{{Outcome::silent, 700}}));
  EXPECT_EQ(rig.transport.gmps.in_all.peak, 4 * 128U);
  EXPECT_LT(rig.seconds(), 4);  // 9 with a plain window
}

TEST_F(SchedulerTest, SendsUrgentSmpsPastThoseThatTimeOutAndKeepsItsLimits) {
  const std::vector<Node>& nodes = rig.subnet.truth().nodes;
  const auto note = [this](const Answer& answer) { ++outcomes[answer.outcome]; };
  const DirectedRoute to_leaf = DirectedRoute().through(1).value(), nowhere = to_leaf.through(200).value();
  rig.scheduler.ask_first(nodes[0].id, {kNodeInfo}, note);
  for (NodeIndex host = 100; host < 400; ++host)
    rig.scheduler.ask(nodes[host].id, {.attribute = kNodeInfo, .route = nowhere}, note);
  const Instant clogged = rig.clock.now() + std::chrono::seconds(1);
  while (rig.clock.now() < clogged) rig.scheduler.step(clogged);

  outcomes.clear();
  for (NodeIndex host = 1; host <= 20; ++host)
    rig.scheduler.ask_urgently(nodes[1 + host % 3].id, {.attribute = kNodeInfo, .route = to_leaf}, note);
  while (outcomes[Outcome::answered] < 20) rig.scheduler.step();
  EXPECT_LT(rig.seconds(), 1.01);
  EXPECT_EQ(run()[Outcome::silent], 300U);
  EXPECT_LT(rig.transport.smps.in_all.peak, 4 * 16U) << "one place is for ask_first()";
}

TEST_F(SchedulerTest, DoesNotAskASilentDeviceItsOtherQuestions) {
  ask_hosts(0, 10);
  run();
  silence(20, 1);
  ask_hosts(20, 1, 80);
  EXPECT_EQ(run(), (Outcomes{{Outcome::silent, 80}}));
  EXPECT_EQ(rig.transport.gmps.sent, 10 + 4U);
}

TEST_F(SchedulerTest, ShrinksItsWindowWhileDevicesThatHadAnsweredTimeOut) {
  ask_hosts(0, 800);
  run();
  silence(0, 5);
  ask_hosts(0, 5);
  run();
  rig.transport.gmps.in_all.peak = 0;
  ask_hosts(100, 100);
  run();
  EXPECT_LE(rig.transport.gmps.in_all.peak, 65U);
  ask_hosts(100, 700, 10);
  run();
  EXPECT_EQ(rig.transport.gmps.in_all.peak, 128U);
}

TEST_F(SchedulerTest, GivesUpAClassThatTheFirstFewDozenDevicesIgnore) {
  for (NodeIndex host = 1; host < 800; ++host) rig.subnet.behaviour(host).performance_key = 0xAB;
  ask_hosts(1, 799, 2);
  EXPECT_EQ(run(), (Outcomes{{Outcome::silent, 2 * 48}, {Outcome::class_ignored, 2 * (799 - 48)}}));
  EXPECT_EQ(rig.subnet.violations, 3 * 48U);
  ask_hosts(1, 799, 1, kGeneralInfo);
  EXPECT_EQ(run(), (Outcomes{{Outcome::answered, 799}}));
}

TEST_F(SchedulerTest, DoesNotCondemnAClassForOneDeadRack) {
  silence(1, 100);
  ask_hosts(1, 799);
  EXPECT_EQ(run(), (Outcomes{{Outcome::answered, 699}, {Outcome::silent, 100}}));
}

TEST_F(SchedulerTest, TakesLateRepeatedShortBusyAndForeignAnswersAsOrdinary) {
  rig.transport.injected = {.late = 0.02, .repeated = 0.2, .cut_short = 0.05, .busy = 0.05, .foreign = 0.05};
  unsigned right = 0;
  for (NodeIndex host = 0; host < 800; ++host) {
    rig.subnet.counters({host, 1}).set(Counter::symbol_errors, host, {});
    const Node& node = rig.subnet.truth().nodes[host];
    rig.scheduler.ask(node.id, {.attribute = kPortCounters, .destination = {*node.lid()}, .port_select = 1},
                      [&, host](const Answer& answer) { right += answer && get(answer.data, bytes_at(4, 2)) == host; });
  }
  run();
  EXPECT_EQ(right, 800U);
}

TEST_F(SchedulerTest, EndsRequestsThatTheKernelNeverEndsOrThatStayBusy) {
  rig.transport.injected = {.swallowed = 1};
  ask_hosts(0, 1);
  EXPECT_EQ(run(), (Outcomes{{Outcome::silent, 1}}));
  rig.transport.injected = {.busy = 1};
  ask_hosts(0, 1);
  EXPECT_EQ(run(), (Outcomes{{Outcome::garbled, 1}}));
}

TEST_F(SchedulerTest, FollowsARedirectionAndRemembersIt) {
  rig.subnet.behaviour(5).counter_queue_pair = 77;
  ask_hosts(5, 1);
  EXPECT_EQ(run(), (Outcomes{{Outcome::answered, 1}}));
  ask_hosts(5, 1);
  EXPECT_EQ(run(), (Outcomes{{Outcome::answered, 1}}));
  EXPECT_EQ(rig.transport.gmps.sent, 3U);
}

TEST_F(SchedulerTest, ClearsTheKeysThatAnswersCarry) {
  rig.subnet.behaviour(0) = {.m_key = 0xABCD, .checks_m_key = false};
  for (const auto& [attribute, key] : {std::pair(kPortInfo, port_info::kMKey), std::pair(kSmInfo, sm_info::kSmKey)}) {
    const Mad on_the_wire = rig.subnet.deliver(encode({attribute}, 1), {})->mad;
    EXPECT_NE(get(Bytes(on_the_wire).subspan(64), key), 0U);
    std::optional<std::uint64_t> handed_on;
    rig.scheduler.ask({}, {attribute}, [&, key = key](const Answer& answer) { handed_on = get(answer.data, key); });
    run();
    EXPECT_EQ(handed_on, 0U);
  }
}

}  // namespace
}  // namespace fabric_inspect::mad
