#include "survey/model_trial.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/clusters.hpp"
#include "support/physical_rig.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::survey {
namespace {

constexpr std::uint16_t kPlib = 0x500A, kPpcnt = 0x5008, kMtmp = 0x900A;

struct TrialRig : test::PhysicalRig {
  using PhysicalRig::PhysicalRig;

  ModelTrial run(std::string_view name, bool asks_for_registers = true, sim::FaultInjection faults = test::kNoFaults) {
    const auto tally = std::make_shared<capture::Tally>();
    const auto tallied = capture::observed(std::make_unique<sim::SimTransport>(subnet, faults), tally, clock);
    mad::Scheduler own(*tallied, clock);
    seen = survey::walk(own);
    return try_device(own, *tally, seen, at(name).node, asks_for_registers);
  }

  void misnumber(std::string_view name) {
    chassis(name).missing_registers = {kPlib};
    chassis(name).takes_every_port_for_local = true;
    chassis(name).local_ports_for_each = 1;
  }
};

capture::Outcomes outcomes_of(const ModelTrial& trial, std::string_view name) {
  for (const auto& [question, outcomes] : trial.outcomes) {
    if (name_of(question) == name) return outcomes;
  }
  return {};
}

std::vector<std::string> verdicts(const ModelTrial& trial) {
  std::vector<std::string> words;
  words.reserve(trial.checks.size());
  for (const CrossCheck& check : trial.checks)
    words.emplace_back(check.failed > 0 ? "failed" : check.held > 0 ? "held" : "not run");
  return words;
}

TEST(ModelTrial, TakesTheBestCabledNodeOfEachModelAndNotTheLocalOne) {
  TrialRig rig;
  const Fabric fabric = rig.walk();
  std::vector<std::string> samples;
  for (const auto [node, count] : one_of_each_model(fabric, whole_fabric(fabric).nodes)) {
    EXPECT_NE(node, fabric.origin->node);
    if (!fabric.nodes[node].is_inside_a_switch())
      samples.push_back(fmt::format("{} of {}", fabric.nodes[node].label(), count));
  }
  EXPECT_THAT(samples, testing::ElementsAre("leaf1 of 3", testing::EndsWith(" of 2"), testing::EndsWith(" of 8")));
}

TEST(ModelTrial, TellsAnswersFromRefusalsAndSilence) {
  TrialRig rig;
  rig.chassis("gpu3").missing_registers = {kPpcnt};
  rig.chassis("gpu3").ignored_registers = {kMtmp};
  const ModelTrial trial = rig.run("gpu3");
  EXPECT_THAT(outcomes_of(trial, "GeneralInfo").delays, testing::ElementsAre(std::chrono::microseconds(120)));
  EXPECT_EQ(outcomes_of(trial, "GeneralInfo").answered, 1U);
  EXPECT_THAT(outcomes_of(trial, "PPCNT group 0x16").statuses, testing::ElementsAre(mad::status::kNoSuchRegister));
  EXPECT_EQ(outcomes_of(trial, "PPCNT group 0x16").answered, 0U);
  EXPECT_EQ(outcomes_of(trial, "MTMP").silent(), 1U);
  EXPECT_EQ(rig.chassis("gpu4").register_gets, 0U);
}

TEST(ModelTrial, AsksForNoRegisterUnlessToldAndThenClaimsNoCheckOfThem) {
  TrialRig rig;
  EXPECT_THAT(verdicts(rig.run("leaf1", false)), testing::ElementsAre("held", "not run", "not run"));
  EXPECT_EQ(rig.chassis("leaf1").register_gets, 0U);
  EXPECT_THAT(verdicts(rig.run("leaf1")), testing::ElementsAre("held", "held", "held"));
}

TEST(ModelTrial, EachCrossCheckCanFail) {
  TrialRig pod;
  sim::FaultInjection faults = test::kNoFaults;
  faults.foreign = 0.05;
  EXPECT_EQ(verdicts(pod.run("leaf1", true, faults))[0], "failed");
  pod.misnumber("leaf1");
  EXPECT_THAT(pod.run("leaf1").checks[1].first_failure, testing::HasSubstr("contradict PortInfo"));

  TrialRig full(sim::fat_tree(40));
  full.misnumber("leaf0001");
  EXPECT_THAT(verdicts(full.run("leaf0001")), testing::ElementsAre("held", "held", "failed"));
}

}  // namespace
}  // namespace fabric_inspect::survey
