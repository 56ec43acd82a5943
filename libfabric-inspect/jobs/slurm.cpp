#include "jobs/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <functional>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::jobs {

namespace {

constexpr std::chrono::seconds kSlurmTimeout{10};

/// SQUEUE_USERS and similar variables hide jobs, even with --all.
std::vector<std::string> environment_for_slurm() {
  std::vector<std::string> variables = this_environment();
  std::erase_if(variables, [](const std::string& each) {
    return each.starts_with("SQUEUE_") || each.starts_with("SACCT_") || each.starts_with("SLURM_TIME_FORMAT=");
  });
  variables.emplace_back("SLURM_TIME_FORMAT=%s");
  return variables;
}

std::string ask_slurm(const std::vector<std::string>& command, const std::stop_token& stop = {},
                      Duration timeout = kSlurmTimeout) {
  const std::string& program = command.front();
  ProgramResult result = std::move(run_programs({command}, timeout, stop, environment_for_slurm())[0]);
  if (result.start_error == ENOENT) throw InputError(fmt::format("Slurm's {} is not on the PATH", program));
  if (result.start_error != 0)
    throw InputError(fmt::format("cannot run {}: {}", program, system_message(result.start_error)));
  if (!result.exit_code)
    throw InputError(fmt::format("{} gave no answer within {}", program, describe_duration(timeout)));
  if (result.exit_code != 0) {
    const auto lines = split(result.err, "\n");
    throw InputError(
        fmt::format("{} failed: {}", program,
                    lines.empty() ? fmt::format("exit status {}", *result.exit_code) : printable(lines.back())));
  }
  return std::move(result.out);
}

/// Asked for one component of a heterogeneous job, Slurm gives them all. Asked for a part by its own number, it gives
/// the part under the name of the whole.
std::vector<Job> parts_of(const std::string& id, std::vector<Job> answer) {
  const auto is_wanted = [&](const Job& job) { return is_part_of(job.id, id); };
  if (std::ranges::any_of(answer, is_wanted)) std::erase_if(answer, std::not_fn(is_wanted));
  return answer;
}

class JobFinder {
 public:
  explicit JobFinder(std::string id) : id_(std::move(id)) {}

  FoundJob find() {
    std::vector<Job> parts =
        attempt({"squeue", "--noheader", "--all", "--states=all", "--jobs=" + id_, "--format=%i %T %S %e|%u|%N|%j"},
                parse_squeue);
    for (Job& part : parts) {
      if (part.is_completing) part.hosts = all_hosts_of(part);
    }
    const bool is_queued = !parts.empty();
    std::erase_if(parts, [](const Job& part) { return part.hosts.empty(); });
    const auto is_over = [](const Job& part) { return part.ended && !part.is_completing; };
    if (!std::ranges::all_of(parts, is_over)) {
      std::erase_if(parts, is_over);
      return {join_parts(id_, parts)};
    }
    // squeue forgets the tasks of an array one by one, some minutes after each has ended.
    const bool is_array = !parts.empty() && parts.front().id.starts_with(id_ + "_");
    if (!parts.empty() && !is_array) return {join_parts(id_, parts)};
    if (const std::vector<Job> accounted = ask_sacct(id_); !accounted.empty()) return {join_parts(id_, accounted)};
    if (is_array) {
      return {join_parts(id_, parts),
              fmt::format("job {} is an array, of which Slurm remembers {}: earlier ones may have had other hosts", id_,
                          counted(parts.size(), "task"))};
    }
    if (is_queued) throw InputError(fmt::format("job {} has no hosts yet", id_));
    throw InputError(
        fmt::format("Slurm has no job {}{}", id_, obstacles_.empty() ? "" : " (" + join(obstacles_, "; ") + ")"),
        "name its hosts with --hosts");
  }

 private:
  std::vector<Job> attempt(const std::vector<std::string>& command, std::vector<Job> (*parse)(std::string_view)) try {
    return parts_of(id_, parse(ask_slurm(command)));
  } catch (const InputError& error) {
    if (std::ranges::count(obstacles_, error.what()) == 0) obstacles_.emplace_back(error.what());
    return {};
  }

  /// From the accounting database, or at a site without one from the completion log.
  std::vector<Job> ask_sacct(const std::string& id) {
    for (const char* source : {"--duplicates", "--completion"}) {
      std::vector<Job> parts = attempt({"sacct", source, "--noheader", "--parsable2", "--allocations", "--allusers",
                                        "--jobs=" + id, "--format=jobid,state,start,end,user,nodelist,jobname"},
                                       parse_sacct);
      std::erase_if(parts, [](const Job& part) { return part.hosts.empty(); });
      if (!parts.empty()) return parts;
    }
    return {};
  }

  std::vector<std::string> all_hosts_of(const Job& completing) {
    if (auto hosts = allocated_hosts(completing.id, kSlurmTimeout)) return std::move(*hosts);
    if (const std::vector<Job> parts = ask_sacct(completing.id); !parts.empty()) return join_parts(id_, parts).hosts;
    throw InputError(fmt::format("job {} is completing, so squeue names only the hosts that have yet to finish ({}), "
                                 "and neither scontrol nor sacct names the rest",
                                 completing.id, compress_host_list(completing.hosts)),
                     "ask again when it has ended, or name them all with --hosts");
  }

  std::string id_;
  std::vector<std::string> obstacles_;
};

}  // namespace

std::vector<Job> running_jobs(const std::stop_token& stop) {
  return parse_squeue(
      ask_slurm({"squeue", "--noheader", "--all", "--states=RUNNING", "--format=%i %T %S|%u|%N|%j"}, stop));
}

std::optional<std::vector<std::string>> allocated_hosts(const std::string& id, Duration timeout) try {
  if (!is_job_id(id)) return std::nullopt;
  std::vector<std::string> hosts =
      parse_allocated_hosts(ask_slurm({"scontrol", "--details", "show", "job", id}, {}, timeout));
  return hosts.empty() ? std::nullopt : std::optional(std::move(hosts));
} catch (const InputError&) {
  return std::nullopt;
}

FoundJob find_job(const std::string& id) {
  if (!is_job_id(id)) throw InputError(fmt::format("'{}' is not a Slurm job id", id));
  return JobFinder(id).find();
}

}  // namespace fabric_inspect::jobs
