#include <gmock/gmock.h>

#include "base/error.hpp"
#include "launch/probe.hpp"
#include "launch/rung_faults.hpp"

namespace fabric_inspect::launch {

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(StartFaults, KeepHostsWithOtherRemediesApart) {
  const Attempt attempt{{Launcher::ssh},
                        {{"n1", 0}, {"n2", 1}, {"n3", 2}, {"n4", 3, true}},
                        {{{"Host key verification failed."}, 255},
                         {{"n2: Permission denied (publickey)."}, 255},
                         {{"Host key verification failed."}, 255},
                         {{"Welcome"}, 0}}};
  const auto findings = checks::gather_findings(start_faults({attempt}, {}));
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_THAT(findings[0].hosts(), ElementsAre("n1", "n3"));
  EXPECT_THAT(findings[0].faults[0].remedy, HasSubstr("ssh_known_hosts"));
  EXPECT_THAT(findings[1].faults[0].remedy, HasSubstr("authorized_keys"));
}

TEST(StartFaults, BlameTheShellOnlyInsideAStep) {
  const Attempt attempt{
      {Launcher::srun},
      {{"n1"}},
      {{{"srun: error: Unable to create step for job 86: Requested node configuration is not available"}, 1}}};
  EXPECT_THAT(start_faults({attempt}, {.is_in_slurm_step = true}).at(0).remedy, HasSubstr("salloc"));
  EXPECT_THAT(start_faults({attempt}, {}).at(0).remedy, HasSubstr("inherits"));
}

TEST(ReachFaults, TellDebiansLoopbackLineFromAFirewall) {
  const Attempt attempt{
      .hosts = {
          {.name = "n2", .connections = {{"n2", true, "127.0.1.1", "Connection refused"}, {"n2", false, "10.0.0.1"}}}}};
  const checks::Fault fault = reach_faults(attempt, "n1", {{"lo", "127.0.0.1"}, {"eth0", "10.0.0.1"}}).at(0);
  EXPECT_EQ(fault.evidence,
            "there n1 is 127.0.1.1, a loopback address: Connection refused; it gets through on eth0 (10.0.0.1)");
  EXPECT_THAT(fault.remedy, HasSubstr("/etc/hosts"));
}

TEST(Interfaces, AreOfferedOnceEachAndNeverLoopback) {
  EXPECT_THAT(addresses_to_offer(
                  {{"lo", "127.0.0.1"}, {"eth0", "10.0.0.1"}, {"eth0", "fd00::1"}, {"ib0", "fd01::1"}, {"lo", "::1"}}),
              ElementsAre("10.0.0.1", "fd01::1"));
}

TEST(RoundTrips, BlameTheAdapterThatAllFailuresShareAndNoSlowOne) {
  const verbs::PortName port{"mlx5_0"};
  rtt::Job job{.rails = {{port, host::LinkLayer::infiniband, {port, port, port, port}}}};
  for (unsigned rank = 0; rank < 4; ++rank) {
    job.members.push_back(
        {rtt::Presence::present, "n" + std::to_string(rank), {{port, host::LinkLayer::infiniband, true}}});
    for (unsigned other = 0; other < rank; ++other) {
      rtt::Outcome& outcome = job.outcomes.emplace_back(rtt::Outcome{{{other, 0}, {rank, 0}}});
      if (rank == 3) outcome.problem = {verbs::Trouble::retries_exceeded, "retries exceeded"};
      if (rank < 3) outcome.figures.round_trip_ns = rank == 2 ? 1e9 : 1e3;
    }
  }
  const VerbsVerdict verdict = judge_round_trips(job);
  ASSERT_EQ(verdict.faults.size(), 1U);
  EXPECT_EQ(verdict.faults[0].summary, "round trips with n3 mlx5_0:1 fail");
  EXPECT_FALSE(verdict.blames_hosts);
}

TEST(LaunchPlan, KeepsItsSecretOffEveryCommandLine) {
  for (const Launcher launcher : {Launcher::srun, Launcher::ssh}) {
    const LaunchPlan plan = plan_launch({launcher}, {"n1", "n2"}, {"ibdoctor"}, 1s);
    ASSERT_EQ(plan.secret.size(), 32U);
    for (const LauncherCall& call : plan.calls)
      EXPECT_THAT(call.arguments, testing::Each(testing::Not(HasSubstr(plan.secret))));
  }
  EXPECT_THROW(plan_launch({Launcher::ssh}, std::vector<std::string>(1025, "n"), {"ibdoctor"}, 1s), InputError);
}

TEST(ProbeOrder, TravelsAsOneArgument) {
  const std::string text = to_string(ProbeOrder{4711, 60s, 5s, "n1", {"10.0.0.1", "fd00::1"}});
  EXPECT_EQ(to_string(parse_probe_order(text)), text);
  for (const char* bad : {"", "4711", "0,1,1,n1", "70000,1,1,n1", "1,x,1,n1"})
    EXPECT_THROW(parse_probe_order(bad), InputError) << bad;
}

}  // namespace

}  // namespace fabric_inspect::launch
