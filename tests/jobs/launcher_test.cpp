#include "jobs/launcher.hpp"

#include <gmock/gmock.h>

#include <map>

#include "base/error.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::jobs {
namespace {

std::optional<Launch> launch_in(const std::map<std::string, const char*>& environment) {
  return read_launch([&](const char* name) { return environment.contains(name) ? environment.at(name) : nullptr; });
}

}  // namespace

TEST(Launcher, SrunGivesRankSizeAndEveryHost) {
  const Launch launch = *launch_in({{"SLURM_PROCID", "2"},
                                    {"SLURM_STEP_NUM_TASKS", "3"},
                                    {"SLURM_STEP_NODELIST", "gpu[07-08,11]"},
                                    {"SLURM_JOB_NODELIST", "gpu[01-16]"},
                                    {"SLURM_JOB_ID", "4100"}});
  EXPECT_EQ(launch.rank, 2U);
  EXPECT_EQ(launch.size, 3U);
  EXPECT_EQ(launch.first_host, "gpu07");
  EXPECT_THAT(launch.hosts, ::testing::ElementsAre("gpu07", "gpu08", "gpu11"));
  EXPECT_EQ(launch.job, "4100");
}

TEST(Launcher, OpenMpiInsideAnAllocationOutranksTheStepOfItsDaemons) {
  const Launch launch = *launch_in({{"OMPI_COMM_WORLD_RANK", "3"},
                                    {"OMPI_COMM_WORLD_SIZE", "4"},
                                    {"SLURM_PROCID", "2"},
                                    {"SLURM_STEP_NUM_TASKS", "3"},
                                    {"SLURM_STEP_NODELIST", "gpu[02-04]"},
                                    {"SLURM_JOB_NODELIST", "gpu[01-04]"}});
  EXPECT_EQ(launch.rank, 3U);
  EXPECT_EQ(launch.size, 4U);
  EXPECT_EQ(launch.first_host, "gpu01");
}

TEST(Launcher, HostsAreUnknownWhereRanksShareThem) {
  const Launch launch = *launch_in({{"PMI_RANK", "0"}, {"PMI_SIZE", "4"}, {"SLURM_STEP_NODELIST", "n[1-2]"}});
  EXPECT_EQ(launch.first_host, "n1");
  EXPECT_TRUE(launch.hosts.empty());
}

TEST(Launcher, ABatchScriptIsNoRank) {
  EXPECT_FALSE(launch_in({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "8"}, {"SLURM_JOB_NODELIST", "n[1-8]"}}));
}

TEST(Launcher, RefusesWhatIsNoRankAndSize) {
  for (const auto& pair : {std::pair{"4", "4"}, {"-1", "4"}, {"0", "x"}, {"0", "65537"}}) {
    const auto read = [&] { launch_in({{"PMI_RANK", pair.first}, {"PMI_SIZE", pair.second}}); };
    EXPECT_THAT(test::message_of<InputError>(read), ::testing::HasSubstr("are not a rank and a size"));
  }
}

}  // namespace fabric_inspect::jobs
