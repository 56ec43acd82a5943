#include "jobs/launcher.hpp"

#include <fmt/format.h>

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::jobs {
namespace {

struct LauncherVariables {
  const char* rank;
  const char* size;
  bool follows_step;  // whether rank 0 is on the first host of Slurm's step
};

/// Slurm's come last: an mpirun inside an allocation starts its daemons with srun, and its ranks inherit their values.
/// Open MPI starts none on its own host. A batch script has SLURM_PROCID and SLURM_NTASKS too, but no step.
constexpr std::array kLaunchers{
    LauncherVariables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false},
    LauncherVariables{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", true},
    LauncherVariables{"PMI_RANK", "PMI_SIZE", true},  // MPICH, Intel MPI
    LauncherVariables{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true},
};

}  // namespace

std::optional<Launch> read_launch(const std::function<const char*(const char*)>& variable) {
  const auto text_of = [&](const char* name) { return std::string(variable(name) != nullptr ? variable(name) : ""); };
  for (const LauncherVariables& names : kLaunchers) {
    const std::string rank_text = text_of(names.rank);
    const std::string size_text = text_of(names.size);
    if (rank_text.empty() || size_text.empty()) continue;
    const auto rank = parse_number<unsigned>(rank_text);
    const auto size = parse_number<unsigned>(size_text);
    if (!rank || !size || rank >= size || size > kMostRanks) {
      throw InputError(fmt::format("{}={} and {}={} are not a rank and a size of up to {}", names.rank, rank_text,
                                   names.size, size_text, with_commas(kMostRanks)));
    }
    Launch launch{.rank = *rank, .size = *size, .job = printable(text_of("SLURM_JOB_ID"))};
    const std::string step = names.follows_step ? text_of("SLURM_STEP_NODELIST") : "";
    const std::string list = step.empty() ? text_of("SLURM_JOB_NODELIST") : step;
    if (list.empty()) return launch;
    std::vector<std::string> hosts = expand_host_list(list);
    if (!hosts.empty()) launch.first_host = hosts.front();
    if (!step.empty() && hosts.size() == size) launch.hosts = std::move(hosts);
    return launch;
  }
  return std::nullopt;
}

}  // namespace fabric_inspect::jobs
