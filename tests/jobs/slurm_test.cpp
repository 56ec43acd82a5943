#include "jobs/slurm.hpp"

#include <gtest/gtest.h>

namespace fabric_inspect::jobs {

TEST(Squeue, GivesEachJobItsHosts) {
  const std::vector<Job> expected{{"4100", "vision", "train|eval", {"gpu01", "gpu02", "gpu07"}},
                                  {"4200_3", "speech", "x", {"n1"}}};
  EXPECT_EQ(parse_squeue("4100|vision|gpu[01-02,07]|train|eval\n4200_3|speech|n1|x\n"), expected);
}

TEST(Squeue, KeepsAJobsNameFromPassingForMore) {
  const std::vector<Job> expected{{"7", "u", "a\\x1b[2J", {"n1"}}};
  EXPECT_EQ(parse_squeue("7|u|n1|a\x1b[2J\nrest of the name\n8|u|n[1-|x\nCLUSTER: other\n"), expected);
}

TEST(Squeue, TakesATimeLimitForNoEnd) {
  const auto jobs = parse_squeue("7 RUNNING 100 900|u|n1|a\n8 COMPLETING 100 200|u|n2|b\n9 PENDING N/A N/A|u||c\n");
  ASSERT_EQ(jobs.size(), 3U);
  EXPECT_EQ(jobs[0].started, WallTime(std::chrono::seconds(100)));
  EXPECT_EQ(jobs[0].ended, std::nullopt);
  EXPECT_EQ(jobs[1].ended, WallTime(std::chrono::seconds(200)));
  EXPECT_TRUE(jobs[1].is_completing);
  EXPECT_EQ(jobs[2].started, std::nullopt);
}

TEST(Sacct, GivesTheLastRunThatHadHosts) {
  const std::vector<Job> expected{
      {"7", "ada", "a|b", {"n3", "n4"}, WallTime(std::chrono::seconds(300)), WallTime(std::chrono::seconds(400))}};
  EXPECT_EQ(parse_sacct("7|NODE_FAIL|100|200|ada|n[1-2]|a|b\n7|CANCELLED by 0|300|400|ada(1000)|n[3-4]|a|b\n"
                        "7|PENDING|Unknown|Unknown|ada|None assigned|a|b\n"),
            expected);
}

TEST(Scontrol, ListsTheHostsThatHaveFinishedToo) {
  const std::vector<std::string> expected{"n1", "n2", "n5"};
  EXPECT_EQ(parse_allocated_hosts("   NodeList=n2\n   NumNodes=1 NumCPUs=3\n     Nodes=n[1-2] CPU_IDs=0 Mem=0\n     "
                                  "Nodes=n5 CPU_IDs=0-1 Mem=0\n"),
            expected);
}

TEST(JobId, StandsForItsTasksAndComponentsOnly) {
  EXPECT_TRUE(is_part_of("41_7", "41") && is_part_of("41+1", "41") && is_part_of("41+1", "41+1"));
  EXPECT_FALSE(is_part_of("410", "41") || is_part_of("41+0", "41+1") || is_part_of("41_70", "41_7"));
}

}  // namespace fabric_inspect::jobs
