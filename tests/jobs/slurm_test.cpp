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

}  // namespace fabric_inspect::jobs
