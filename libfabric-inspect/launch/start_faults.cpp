#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "launch/rung_faults.hpp"

namespace fabric_inspect::launch {

namespace {

struct KnownWords {
  std::string_view words;
  std::string_view remedy;
};

constexpr std::string_view kInheritedOptions =
    "the step asks for more than the job has there: see which options it inherits with \"env | grep -E "
    "'^(SRUN|SLURM)_'\"";
constexpr std::string_view kDaemons =
    "see that every host has the same MPI on the PATH of a shell that is not interactive, and that no firewall closes "
    "high TCP ports";

// The first that fits wins.
constexpr auto kKnownWords = std::to_array<KnownWords>({
    {"srun: command not found", "put Slurm's programs on the PATH, or choose another --launcher"},
    {"mpirun: command not found", "load the job's MPI, or choose another --launcher"},
    {"ssh: command not found", "install ssh, or choose another --launcher"},
    {"nodes are busy", "another step holds the job's CPUs or memory: wait for it, or export SLURM_OVERLAP=1"},
    {"node configuration is not available", kInheritedOptions},
    {"More processors requested", kInheritedOptions},
    {"Memory required by task", kInheritedOptions},
    {"Memory specification", kInheritedOptions},
    {"more threads per core", kInheritedOptions},
    {"generic resource", kInheritedOptions},
    {"Invalid job id", "the job has ended: leave this shell, and ask for another"},
    {"has expired", "the job has ended: leave this shell, and ask for another"},
    {"already completing or completed", "the job has ended: leave this shell, and ask for another"},
    {"Unable to contact slurm controller", "see with 'scontrol ping' whether slurmctld runs"},
    {"credential", "give the hosts the same munge key, the same users and the same time"},
    {"Task launch for", "see that slurmd runs there, and that this host can reach its port"},
    {"Host key verification failed",
     "log in there once by hand, or have the hosts' keys put in /etc/ssh/ssh_known_hosts"},
    {"pam_slurm_adopt", "the host admits only users with a job on it: run this inside the job"},
    {"Permission denied", "allow ssh without a password: put your public key in ~/.ssh/authorized_keys"},
    {"Could not resolve hostname", "check the name, and put it in /etc/hosts or the DNS"},
    {"connect to host", "see that the host is up, that sshd runs, and that no firewall closes its port"},
    {"run as root", "run this as the job's user"},
    {"not enough slots", "name only hosts of this job"},
    {"not in the current allocation", "name only hosts of this job"},
    {"No network interfaces", "name one that the hosts share, in OMPI_MCA_oob_tcp_if_include"},
    {"not found", kDaemons},
    {"daemon", kDaemons},
});

std::optional<std::string_view> known_remedy(const CallResult& call) {
  const std::string said = join(call.words, " ");
  const auto* known = std::ranges::find_if(
      kKnownWords, [&](const KnownWords& each) { return said.find(each.words) != std::string::npos; });
  return known == kKnownWords.end() ? std::nullopt : std::optional(known->remedy);
}

std::string describe_outcome(const Attempt& attempt, const ProbedHost& host) {
  const std::string launcher = describe(attempt.method);
  if (host.has_started) return launcher + " can";
  const CallResult& call = attempt.calls[host.call];
  const std::string said = call.words.empty() ? "" : fmt::format("says \"{}\"", quote_launcher(call));
  if (!call.exit_status)
    return fmt::format("{} was ended after waiting {}{}", launcher, describe_duration(attempt.timeout),
                       said.empty() ? " in silence" : ", and " + said);
  return fmt::format("{} {}", launcher,
                     said.empty() ? fmt::format("ends in silence, with status {}", *call.exit_status) : said);
}

/// A later attempt is closer to the cause: an mpirun hides what its srun or ssh says.
std::string remedy_for(const std::vector<Attempt>& attempts, std::size_t host, const Surroundings& surroundings) {
  const auto works = [&](const Attempt& each) { return each.hosts[host].has_started; };
  const Attempt& last_failed = *std::find_if_not(attempts.rbegin(), attempts.rend(), works);
  const bool overlap_helps = attempts.back().method.overlaps && works(attempts.back());
  const CallResult& call = last_failed.calls[last_failed.hosts[host].call];
  if (surroundings.is_in_slurm_step && last_failed.method.launcher == Launcher::srun && last_failed.started() == 0) {
    return fmt::format(
        "this shell is itself a job step, as under 'srun --pty bash', and passes on what it {}: get the shell with "
        "salloc, or use sbatch{}",
        overlap_helps ? "holds" : "asked for", overlap_helps ? "; or export SLURM_OVERLAP=1" : "");
  }
  if (const auto remedy = known_remedy(call)) return std::string(*remedy);
  if (call.exit_status)
    return fmt::format("start 'hostname' with {} by hand, with its verbose option, and read the host's logs",
                       word(last_failed.method.launcher));
  return last_failed.method.launcher == Launcher::mpirun
             ? std::string(kDaemons)
             : "see that the host is up and that no firewall drops the launcher's connections; for a large job, raise "
               "--time-limit";
}

}  // namespace

std::string quote_launcher(const CallResult& call) {
  constexpr std::size_t most_columns = 300;
  const std::string said = join(call.words, " ");
  const std::string_view start = fit_width(said, most_columns);
  return std::string(start) + (start.size() < said.size() ? "..." : "");
}

checks::Faults start_faults(const std::vector<Attempt>& attempts, const Surroundings& surroundings) {
  const Attempt& first = attempts.front();
  const std::string launcher = describe(first.method);
  std::vector<std::string> strangers;
  if (surroundings.hosts_of_job) {
    const jobs::HostIndex members(*surroundings.hosts_of_job);
    for (const ProbedHost& host : first.hosts) {
      if (!members.contains(host.name)) strangers.push_back(host.name);
    }
  }
  const std::string mismatch =
      strangers.empty() ? ""
                        : fmt::format("; the job has {}, and not {}", checks::list_names(*surroundings.hosts_of_job),
                                      checks::list_names(strangers));

  checks::Faults faults;
  std::vector<std::string> remedies;
  for (std::size_t host = 0; host < first.hosts.size(); ++host) {
    if (first.hosts[host].has_started) continue;
    std::vector<std::string> outcomes;
    for (const Attempt& attempt : attempts) {
      const bool repeats = attempt.method.overlaps && &attempt != &first && !attempt.hosts[host].has_started;
      if (!repeats) outcomes.push_back(describe_outcome(attempt, attempt.hosts[host]));
    }
    const std::string& name = first.hosts[host].name;
    const std::string remedy = strangers.empty()
                                   ? remedy_for(attempts, host, surroundings)
                                   : "name only hosts of the job; if you named none, SLURM_JOB_NODELIST is left over "
                                     "from another, so start from a fresh shell with salloc or sbatch";
    // Hosts are one finding only where they have one remedy.
    const auto kind = std::ranges::find(remedies, remedy) - remedies.begin();
    faults.push_back({.severity = checks::Severity::error,
                      .summary = fmt::format("{} cannot start a process on {}", launcher, name),
                      .evidence = join(outcomes, "; ") + mismatch,
                      .remedy = remedy,
                      .kind = {.many = "hosts get no process from " + launcher +
                                       (kind > 0 ? fmt::format(", for reason {}", kind + 1) : ""),
                               .has_one_cause = true},
                      .place = {.name = name, .host = name}});
    if (kind == std::ssize(remedies)) remedies.push_back(remedy);
  }
  return faults;
}

}  // namespace fabric_inspect::launch
