#include "rtt/blame.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "rtt/members.hpp"
#include "rtt/pairing.hpp"
#include "support/property.hpp"

namespace fabric_inspect::rtt {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Blame : ::testing::Test {
  void hosts(unsigned count) { job = {.members = std::vector(count, test::member_with({"mlx5_0", "mlx5_1"}))}; }

  /// Every pair that the schedule has: 2 us and 24 GB/s.
  void measure_all(bool cross_rail = false) {
    job.rails = find_rails(job.members);
    for (const Step& step : schedule(job.rails, cross_rail, std::nullopt)) {
      for (const Pair& pair : step) job.outcomes.push_back({pair, {2000, 2500, 24e9, 25e9}});
    }
  }
  void measure_hosts(unsigned count) {
    hosts(count);
    measure_all();
  }

  void change_pairs_of(End end, auto change) {
    for (Outcome& outcome : job.outcomes) {
      if (outcome.pair.origin == end || outcome.pair.echo == end) change(outcome);
    }
  }
  static auto delay(double nanoseconds) {
    return [=](Outcome& outcome) { *outcome.figures.round_trip_ns += nanoseconds; };
  }
  static void cut(Outcome& outcome) {
    outcome.figures = {};
    outcome.problem = verbs::Problem{verbs::Trouble::retries_exceeded, "retries exceeded"};
  }

  /// Such as "slow 3/1" for rank 3's adapter on rail 1, and "slow 0/0 2/0" for a pair.
  std::vector<std::string> findings(const Tolerance& tolerance = {}) const {
    const auto number = [](std::optional<unsigned> value) { return value ? std::to_string(*value) : "*"; };
    std::vector<std::string> texts;
    for (const Finding& each : judge(job, tolerance).findings) {
      texts.push_back(fmt::format("{} {}/{}", word(each.fault), number(each.rank), number(each.rail)));
      if (each.peer_rail) texts.back() += fmt::format(" {}/{}", number(each.peer_rank), number(each.peer_rail));
    }
    return texts;
  }

  Job job;
};

TEST_F(Blame, FindsNothingInAHealthyJob) {
  measure_hosts(8);
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_TRUE(judge(job, {}).is_complete);
}

TEST_F(Blame, NamesTheSlowAdapterAndNotItsPartners) {
  for (const unsigned size : {3, 4, 16, 17, 500}) {
    measure_hosts(size);
    change_pairs_of({2, 1}, delay(7000));
    EXPECT_THAT(findings(), ElementsAre("slow 2/1")) << size;
  }
  EXPECT_EQ(judge(job, {}).findings[0].detail, "9.00 us where 2.00 us is typical, in 8 of 8 pairs");
  EXPECT_THAT(findings({.round_trip = 5}), IsEmpty());
}

TEST_F(Blame, NamesTwoBadHostsOfFour) {
  measure_hosts(4);
  change_pairs_of({0, 0}, delay(7000));
  change_pairs_of({3, 0}, delay(7000));
  change_pairs_of({1, 1}, cut);
  change_pairs_of({2, 1}, cut);
  EXPECT_THAT(findings(), ElementsAre("unreachable 1/1", "unreachable 2/1", "slow 0/0", "slow 3/0"));
}

TEST_F(Blame, NamesALinkAtHalfItsWidth) {
  measure_hosts(6);
  change_pairs_of({4, 0}, [](Outcome& outcome) { outcome.figures.bytes_per_second = 12.3e9; });
  EXPECT_THAT(findings(), ElementsAre("low_bandwidth 4/0"));
}

TEST_F(Blame, NamesAHostNearTheLimitThoughSomeOfItsPairsPass) {
  measure_hosts(6);
  change_pairs_of({1, 0}, [count = 0](Outcome& outcome) mutable { delay(++count <= 2 ? 2100 : 1900)(outcome); });
  EXPECT_THAT(findings(), ElementsAre("slow 1/0"));
}

TEST_F(Blame, ListsThePairThatNoHostExplains) {
  measure_hosts(6);
  change_pairs_of({1, 0}, [](Outcome& outcome) {
    if (outcome.pair.origin.rank == 5 || outcome.pair.echo.rank == 5) cut(outcome);
  });
  EXPECT_THAT(findings(), ElementsAre("unreachable 1/0 5/0"));
}

TEST_F(Blame, NamesNoHostWhereTwoLeavesAreCutFromEachOther) {
  measure_hosts(8);
  for (Outcome& outcome : job.outcomes) {
    if (outcome.pair.origin.rank / 4 != outcome.pair.echo.rank / 4) cut(outcome);
  }
  const Verdict verdict = judge(job, {});
  EXPECT_EQ(verdict.findings.size(), 32U);
  for (const Finding& finding : verdict.findings) EXPECT_TRUE(finding.peer_rank);
}

TEST_F(Blame, CannotTellWhichOfTwoHostsItIs) {
  measure_hosts(2);
  change_pairs_of({1, 0}, cut);
  EXPECT_THAT(findings(), ElementsAre("unreachable 0/0 1/0"));
}

TEST_F(Blame, ComparesEachRailWithItself) {
  measure_hosts(5);
  for (Outcome& outcome : job.outcomes) delay(outcome.pair.origin.rail * 20'000)(outcome);
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Blame, SaysOnceThatTwoRailsAreNotJoined) {
  hosts(4);
  measure_all(true);
  for (Outcome& outcome : job.outcomes) {
    if (outcome.pair.origin.rail != outcome.pair.echo.rail) cut(outcome);
  }
  EXPECT_THAT(findings(), ElementsAre("unreachable */0 */1"));
}

TEST_F(Blame, NamesAHostsOwnFailureOnce) {
  measure_hosts(4);
  change_pairs_of({2, 0}, [](Outcome& outcome) {
    cut(outcome);
    outcome.culprit = End{2, 0};
  });
  EXPECT_THAT(findings(), ElementsAre("unusable 2/0"));
}

TEST_F(Blame, NamesRanksAndAdaptersThatAreNotThere) {
  hosts(6);
  job.members[0] = {};
  job.members[1].ports[1].is_active = false;
  job.members[2].ports.erase(job.members[2].ports.begin());
  job.members[3].presence = Presence::died;
  measure_all();
  EXPECT_THAT(findings(), ElementsAre("absent 0/*", "died 3/*", "adapter_missing 2/0", "adapter_missing 1/1"));
  EXPECT_FALSE(judge(job, {}).is_complete);
}

TEST_F(Blame, ListsAnAdapterWithoutAPartnerAsUntestedAndNotAsGood) {
  hosts(4);
  job.members[3] = test::member_with({"mlx5_0", "mlx5_1", "mlx5_2"});
  measure_all();
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(judge(job, {}).untested, ElementsAre(End{3, 2}));
  EXPECT_FALSE(judge(job, {}).is_complete);
}

TEST_F(Blame, SelectsThePairsThatAreSlowInEitherMetricButNotThoseThatFailed) {
  measure_hosts(6);
  delay(2100)(job.outcomes[0]);
  delay(1900)(job.outcomes[1]);
  job.outcomes[2].figures.bytes_per_second = 12e9;
  cut(job.outcomes[3]);
  EXPECT_THAT(slow_pairs(job.outcomes, {}), ElementsAre(job.outcomes[0].pair, job.outcomes[2].pair));
}

TEST_F(Blame, KeepsTheBetterOfEachFigureOrElseTheFailure) {
  const Outcome quick{.figures = {2000, 2900, 12e9}};
  Outcome wide{.figures = {2500, 2600, 24e9}};
  for (const Outcome& both : {combine(quick, wide), combine(wide, quick)}) {
    EXPECT_THAT(both.figures, ::testing::FieldsAre(2000, 2900, 24e9, std::nullopt));
  }
  cut(wide);
  EXPECT_TRUE(combine(quick, wide).problem);
}

TEST_F(Blame, FindsExactlyThePlantedFaultsAmidNoise) {
  test::for_seeds(200, [&](test::Dice& dice) {
    const unsigned size = dice.between(5, 120);
    hosts(size);
    measure_all(size < 20 && dice.chance(30));
    for (Outcome& outcome : job.outcomes) delay(dice.between(0, 700))(outcome);
    std::set<unsigned> ranks;
    for (unsigned count = dice.between(1, size / 5); count > 0; --count) ranks.insert(dice.between(0, size - 1));
    std::vector<std::string> planted;
    for (const unsigned rank : ranks) {
      const End end{rank, dice.between(0, 1)};
      const bool is_cut = dice.chance(40);
      const unsigned extra = dice.between(4000, 50'000);
      change_pairs_of(end, [&](Outcome& outcome) { is_cut || outcome.problem ? cut(outcome) : delay(extra)(outcome); });
      planted.push_back(fmt::format("{} {}/{}", is_cut ? "unreachable" : "slow", end.rank, end.rail));
    }
    EXPECT_THAT(findings(), ::testing::UnorderedElementsAreArray(planted));
  });
}

}  // namespace
}  // namespace fabric_inspect::rtt
