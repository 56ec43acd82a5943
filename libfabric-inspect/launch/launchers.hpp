// The programs that start a process on other hosts, and how each is called.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "base/words.hpp"

namespace fabric_inspect::launch {

enum class Launcher : std::uint8_t { srun, pbsdsh, mpirun, ssh };
constexpr auto words_of(Launcher) { return words("srun", "pbsdsh", "mpirun", "ssh"); }

/// All but srun take a process, or a part of their command, for each host.
inline constexpr std::size_t kMostHostsOneByOne = 1024;

/// What a probe finds in its environment.
inline constexpr const char* kSecretVariable = "IBDOCTOR_SECRET";
inline constexpr const char* kHostVariable = "IBDOCTOR_HOST";
/// It stands before each line that a probe prints. All else is the launcher's.
inline constexpr std::string_view kProbeMark = "ibdoctor-probe ";

struct Method {
  Launcher launcher = Launcher::ssh;
  std::optional<std::string> slurm_job;  // where that is not the one that this runs in
  bool overlaps = false;                 // srun may share the resources of other steps
};

/// "srun --overlap".
std::string describe(const Method& method);

/// srun inside a Slurm job, pbsdsh inside one of PBS, else mpirun if there is one, else ssh.
Launcher usual_launcher();
bool is_in_slurm_job();
/// As in the shell of 'srun --pty bash', but not that of salloc or of a batch script.
bool is_in_slurm_step();

struct LauncherCall {
  std::vector<std::string> arguments;
  std::vector<std::string> hosts;
  std::string input;  // for its standard input
};

struct LaunchPlan {
  std::vector<LauncherCall> calls;
  std::vector<std::string> environment;
  /// What the probes will prove that they know. It is on no command line, where other users could read it.
  std::string secret;
};

/// Starts `probe`, a program and its arguments, once on each host. Slurm is to refuse a step that has waited for
/// `timeout`. Throws InputError.
LaunchPlan plan_launch(const Method& method, const std::vector<std::string>& hosts,
                       const std::vector<std::string>& probe, Duration timeout);

}  // namespace fabric_inspect::launch
