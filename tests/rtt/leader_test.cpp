// The leader among ranks that follow a script.
#include "rtt/leader.hpp"

#include <gmock/gmock.h>

#include <future>
#include <set>

#include "rtt/matrix_messages.hpp"
#include "rtt/members.hpp"
#include "rtt/socket.hpp"

namespace fabric_inspect::rtt {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

enum class Conduct : std::uint8_t { works, dies, hangs, lacks_memory, is_slow, is_slow_once };

/// The shortest session: the echo speaks, and the origin has a result once it has heard it.
Done play_session(Channel& leader, const Assign& assignment, Conduct conduct) try {
  if (conduct == Conduct::lacks_memory) {
    const Problem problem{Trouble::locked_memory, "the limit is 64 KiB"};
    leader.give_up(problem);
    return {.problem = problem};
  }
  if (!assignment.is_origin) {
    leader.send(Started{});
    return {};
  }
  const Message message = leader.receive(assignment.partner.ends_with("hangs") ? 1ms : 60s);
  message.as<Started>();
  return {.figures = {.round_trip_ns = conduct == Conduct::works ? 2000 : 9000}};
} catch (const PeersFailure&) {
  return {};
} catch (const Failure& failure) {
  return {.problem = failure.problem()};
}

void play_rank(Channel leader, Conduct conduct) try {
  while (true) {
    const Message message = leader.receive(60s);
    if (message.is<Finish>() || (message.is<Assign>() && conduct == Conduct::dies)) return;
    if (!message.is<Assign>() || conduct == Conduct::hangs) continue;
    const Done done = play_session(leader, message.as<Assign>(), conduct);
    leader.send(done);
    if (conduct == Conduct::is_slow_once && done.figures.round_trip_ns) conduct = Conduct::works;
  }
} catch (const Failure&) {
  // The leader has dropped it.
}

struct Leading : ::testing::Test {
  void open_job(unsigned size, Duration timeout = 60s) {
    options = {.launch = {.size = size}, .control = {.timeout = timeout}, .plan = {.budget = 0s}};
    leader.emplace(options, [this](const std::string& line) { log.push_back(line); });
  }

  void arrive(unsigned rank, Conduct conduct = Conduct::works, const std::string& job = "") {
    auto sockets = connected_pair();
    Channel channel(std::move(sockets.first), "the leader", 60s);
    const std::string host = conduct == Conduct::hangs ? "hangs" : "node" + std::to_string(rank);
    channel.send(Join{rank, options.launch.size, job, host, test::member_with({"mlx5_0"}).ports});
    leader->welcome({std::move(sockets.second), "a rank", 60s});
    ranks.push_back(std::async(std::launch::async, play_rank, std::move(channel), conduct));
  }

  Job run_with_rank_1_that(Conduct conduct, Duration timeout = 60s) {
    open_job(4, timeout);
    for (unsigned rank = 0; rank < 4; ++rank) arrive(rank, rank == 1 ? conduct : Conduct::works);
    return leader->run();
  }

  static std::vector<std::string> measured_pairs(const Job& job) {
    std::set<std::string> pairs;
    for (const Outcome& each : job.outcomes) {
      const auto [low, high] = std::minmax(each.pair.origin.rank, each.pair.echo.rank);
      if (each.figures.round_trip_ns) pairs.insert(std::to_string(low) + std::to_string(high));
    }
    return {pairs.begin(), pairs.end()};
  }

  MatrixOptions options;
  std::vector<std::string> log;
  std::vector<std::future<void>> ranks;
  std::optional<Leader> leader;
};

TEST_F(Leading, PassesEachSessionOnBetweenItsEnds) {
  EXPECT_THAT(measured_pairs(run_with_rank_1_that(Conduct::works)), ElementsAre("01", "02", "03", "12", "13", "23"));
}

TEST_F(Leading, GoesOnWithoutARankThatDiesAndSaysSoAtOnce) {
  const Job job = run_with_rank_1_that(Conduct::dies);
  EXPECT_EQ(job.members[1].presence, Presence::died);
  EXPECT_THAT(measured_pairs(job), ElementsAre("02", "03", "23"));
  EXPECT_EQ(job.outcomes.size(), 3U);  // its partner is not at fault
  EXPECT_THAT(log, ElementsAre("rank 1 on node1 has died; going on without it"));
}

TEST_F(Leading, GoesOnWithoutARankThatHangs) {
  const Job job = run_with_rank_1_that(Conduct::hangs, 250ms);
  EXPECT_EQ(job.members[1].presence, Presence::silent);
  EXPECT_THAT(measured_pairs(job), ElementsAre("02", "03", "23"));
}

TEST_F(Leading, KnowsWhoseOwnFailureEndedAPair) {
  const Job job = run_with_rank_1_that(Conduct::lacks_memory);
  EXPECT_EQ(std::ranges::count(job.outcomes, End{1, 0}, &Outcome::culprit), 3);
  EXPECT_THAT(measured_pairs(job), ElementsAre("02", "03", "23"));
}

TEST_F(Leading, GivesOnlyASlowPairASecondTry) {
  const Job job = run_with_rank_1_that(Conduct::is_slow_once);
  EXPECT_EQ(job.outcomes.size(), 6U);
  EXPECT_EQ(std::ranges::count_if(job.outcomes, &Outcome::is_repeated), 1);
  EXPECT_THAT(judge(job, {}).findings, ::testing::IsEmpty());
}

TEST_F(Leading, KeepsAPairThatIsSlowTwice) {
  const Job job = run_with_rank_1_that(Conduct::is_slow);
  for (const Outcome& each : job.outcomes) {
    EXPECT_EQ(each.is_repeated, each.pair.origin.rank == 1);
    EXPECT_EQ(each.figures.round_trip_ns, each.is_repeated ? 9000 : 2000);
  }
}

TEST_F(Leading, MeasuresALargeJobInAFewRounds) {
  open_job(100);
  for (unsigned rank = 0; rank < 100; ++rank) arrive(rank);
  EXPECT_EQ(leader->run().outcomes.size(), 400U);  // eight partners each
}

TEST_F(Leading, TurnsAwayRanksThatHaveNoPlaceInTheJob) {
  open_job(3);
  arrive(0);
  arrive(0);
  arrive(1, Conduct::works, "4101");
  arrive(3);
  arrive(2);
  EXPECT_FALSE(leader->is_complete());
  EXPECT_THAT(log, ElementsAre(HasSubstr("rank 0 has already arrived"), HasSubstr("of another job"),
                               HasSubstr("of another job")));
  const Job job = leader->run();
  EXPECT_EQ(job.members[1].presence, Presence::absent);
  EXPECT_THAT(measured_pairs(job), ElementsAre("02"));
}

}  // namespace
}  // namespace fabric_inspect::rtt
