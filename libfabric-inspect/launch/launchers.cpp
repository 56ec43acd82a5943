#include "launch/launchers.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "rtt/handshake.hpp"

namespace fabric_inspect::launch {

namespace {

using Words = std::vector<std::string>;

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

bool is_on_path(std::string_view program) {
  const std::string path = variable("PATH");
  return std::ranges::any_of(split(path, ":"), [&](std::string_view folder) {
    return ::access(fmt::format("{}/{}", folder, program).c_str(), X_OK) == 0;
  });
}

Words joined(Words first, const Words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

/// The shell reports the start, so that a host without ibdoctor is no fault of the launcher. It always succeeds, since
/// some launchers would end the others. `host` and `secret` are expanded there.
Words probe_in_shell(const Words& probe, std::string_view host, std::string_view secret, std::string_view first = "") {
  const std::string script = fmt::format(
      R"({0}h={1}; echo "{3}started $h"; p=$0; [ -x "$p" ] || p=ibdoctor; {4}=$h {5}={2} "$p" "$@" || echo "{3}failed $h")",
      first, host, secret, kProbeMark, kHostVariable, kSecretVariable);
  return joined({"/bin/sh", "-c", script}, probe);
}

std::string inherited_secret() { return fmt::format("${}", kSecretVariable); }

/// It names its hosts and shares nothing, as the srun by which an mpirun starts its daemons does.
LauncherCall srun_call(const Method& method, const Words& hosts, Words more, const Words& probe, Duration timeout) {
  const auto seconds = std::max<long>(1, std::chrono::floor<std::chrono::seconds>(timeout).count());
  if (method.slurm_job) more.push_back("--jobid=" + *method.slurm_job);
  if (method.overlaps) more.emplace_back("--overlap");
  const Words arguments{"srun",
                        fmt::format("--nodes={}", hosts.size()),
                        fmt::format("--ntasks={}", hosts.size()),
                        "--ntasks-per-node=1",
                        "--nodelist=" + jobs::compress_host_list(hosts),
                        fmt::format("--immediate={}", seconds),
                        "--export=ALL",
                        "--job-name=ibdoctor"};
  return {joined(joined(arguments, more), probe_in_shell(probe, "$SLURMD_NODENAME", inherited_secret())), hosts};
}

/// A step lies within one component of a heterogeneous job.
std::vector<LauncherCall> srun_calls(const Method& method, Words hosts, const Words& probe, Duration timeout) {
  std::vector<LauncherCall> calls;
  for (unsigned group = 1; !method.slurm_job; ++group) {
    const std::string list = variable(fmt::format("SLURM_JOB_NODELIST_HET_GROUP_{}", group));
    if (list.empty()) break;
    const jobs::HostIndex members(jobs::expand_host_list(list));
    const auto its =
        std::ranges::stable_partition(hosts, [&](const std::string& host) { return !members.contains(host); });
    if (its.empty()) continue;
    calls.push_back(
        srun_call(method, {its.begin(), its.end()}, {fmt::format("--het-group={}", group)}, probe, timeout));
    hosts.erase(its.begin(), its.end());
  }
  if (!hosts.empty()) calls.insert(calls.begin(), srun_call(method, hosts, {}, probe, timeout));
  return calls;
}

LauncherCall mpirun_call(const Words& hosts, const Words& probe, Duration timeout) {
  const ProgramResult version = run_programs({{"mpirun", "--version"}}, timeout)[0];
  const bool is_open_mpi =
      version.out.find("Open MPI") != std::string::npos || version.out.find("OpenRTE") != std::string::npos;
  // A part of the command for each host tells its probe the name that it goes by here, which may be an alias.
  // MPICH, MVAPICH and Intel MPI all have Hydra, which passes the whole environment on.
  Words arguments{"mpirun"};
  if (!is_open_mpi) arguments = {"mpirun", "-ppn", "1", "-hosts", join(hosts, ",")};
  for (const std::string& host : hosts) {
    if (&host != &hosts.front()) arguments.emplace_back(":");
    const Words part = is_open_mpi ? Words{"-n", "1", "--host", host, "-x", kSecretVariable} : Words{"-n", "1"};
    arguments = joined(joined(std::move(arguments), part), probe_in_shell(probe, host, inherited_secret()));
  }
  return {std::move(arguments), hosts};
}

std::string quoted_for_shell(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

/// It asks nothing, leaves no master connection, and writes no host keys.
LauncherCall ssh_call(const std::string& host, const Words& probe, const std::string& secret, Duration timeout) {
  Words remote = probe_in_shell(probe, quoted_for_shell(host), "$s", "read -r s; ");
  std::ranges::transform(remote, remote.begin(), quoted_for_shell);
  const auto seconds = std::max<long>(1, std::chrono::floor<std::chrono::seconds>(2 * timeout).count());
  return {{"ssh", "-T", "-o", "BatchMode=yes", "-o", "ControlMaster=no", "-o", "UpdateHostKeys=no", "-o",
           fmt::format("ConnectTimeout={}", seconds), host, join(remote, " ")},
          {host},
          secret + "\n"};
}

/// pbsdsh passes on neither input nor environment. Every task of a job has its cookie, though, and nobody else.
std::vector<LauncherCall> pbsdsh_calls(const Words& hosts, const Words& probe, const std::string& token) {
  if (variable("PBS_NODEFILE").empty())
    throw InputError("pbsdsh works only inside a job of PBS or TORQUE", "choose another --launcher");
  const std::string node_file = read_text_file(variable("PBS_NODEFILE"), 256 * kMebibyte);
  const std::vector<std::string_view> lines = split(node_file);
  const jobs::HostIndex slots(Words(lines.begin(), lines.end()));
  // Without it, TORQUE's tasks write to the job's output file.
  const Words pbsdsh = variable("PBS_VERSION").starts_with("TORQUE") ? Words{"pbsdsh", "-o"} : Words{"pbsdsh"};
  std::vector<LauncherCall> calls;
  for (const std::string& host : hosts) {
    const std::vector<std::size_t> its = slots.find(host);
    if (its.empty()) throw InputError(fmt::format("{} is not a host of this job", host));
    const Words task = probe_in_shell(probe, quoted_for_shell(host), token + "$PBS_JOBCOOKIE");
    calls.push_back({joined(joined(pbsdsh, {"-n", std::to_string(its.front()), "--"}), task), {host}});
  }
  return calls;
}

}  // namespace

std::string describe(const Method& method) {
  return fmt::format("{}{}", word(method.launcher), method.overlaps ? " --overlap" : "");
}

bool is_in_slurm_job() { return !variable("SLURM_JOB_ID").empty() || !variable("SLURM_JOBID").empty(); }

bool is_in_slurm_step() {
  constexpr std::uint32_t first_special_step = 0xfffffff0;  // the batch script, salloc's shell and others
  return parse_number<std::uint32_t>(variable("SLURM_STEP_ID")).value_or(first_special_step) < first_special_step;
}

Launcher usual_launcher() {
  if (is_in_slurm_job()) return Launcher::srun;
  if (!variable("PBS_NODEFILE").empty() && is_on_path("pbsdsh")) return Launcher::pbsdsh;
  return is_on_path("mpirun") ? Launcher::mpirun : Launcher::ssh;
}

LaunchPlan plan_launch(const Method& method, const Words& hosts, const Words& probe, Duration timeout) {
  const bool is_one_by_one = method.launcher == Launcher::ssh || method.launcher == Launcher::pbsdsh;
  if (method.launcher != Launcher::srun && hosts.size() > kMostHostsOneByOne) {
    throw InputError(fmt::format("{} takes at most {} hosts", word(method.launcher), with_commas(kMostHostsOneByOne)),
                     "choose some with --hosts");
  }
  LaunchPlan plan{.environment = this_environment(), .secret = rtt::random_token()};
  std::erase_if(plan.environment,
                [](const std::string& each) { return each.starts_with(fmt::format("{}=", kSecretVariable)); });
  if (!is_one_by_one) plan.environment.push_back(fmt::format("{}={}", kSecretVariable, plan.secret));
  switch (method.launcher) {
    case Launcher::srun: plan.calls = srun_calls(method, hosts, probe, timeout); break;
    case Launcher::mpirun: plan.calls = {mpirun_call(hosts, probe, timeout)}; break;
    case Launcher::ssh:
      for (const std::string& host : hosts) plan.calls.push_back(ssh_call(host, probe, plan.secret, timeout));
      break;
    case Launcher::pbsdsh:
      plan.calls = pbsdsh_calls(hosts, probe, plan.secret);
      plan.secret += variable("PBS_JOBCOOKIE");
  }
  return plan;
}

}  // namespace fabric_inspect::launch
