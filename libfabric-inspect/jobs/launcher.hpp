// A process's place in a parallel job, from what srun and mpirun put in its environment.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace fabric_inspect::jobs {

inline constexpr unsigned kMostRanks = 65'536;

struct Launch {
  unsigned rank = 0;
  unsigned size = 0;
  std::optional<std::string> first_host;  // rank 0's, under Slurm
  std::vector<std::string> hosts;         // by rank, where srun started one on each
  std::string job;                        // the same on all ranks, or empty
};

/// `variable` is std::getenv, or a test's. Nothing where no launcher started the process. Throws InputError.
std::optional<Launch> read_launch(const std::function<const char*(const char*)>& variable);

}  // namespace fabric_inspect::jobs
