#include "jobs/slurm.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <optional>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::jobs {
namespace {

constexpr std::chrono::seconds kSqueuePatience{10};
/// Any user can name a job so that it reads as further lines, each with a vast range.
constexpr std::size_t kMostHostsOfAllJobs = 2'000'000;

/// Such as 4100, 4100_7 in an array, or 4100+1 in a heterogeneous job.
bool is_job_id(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789_+") == std::string_view::npos;
}

std::optional<Job> parse_squeue_line(std::string_view line) {
  std::array<std::string_view, 3> fields;
  for (std::string_view& field : fields) {
    const std::size_t end = line.find('|');
    if (end == std::string_view::npos) return std::nullopt;
    field = trim(line.substr(0, end));
    line.remove_prefix(end + 1);
  }
  const auto [id, user, hosts] = fields;
  if (!is_job_id(id)) return std::nullopt;
  try {
    return Job{std::string(id), printable(user), printable(trim(line)),
               hosts.empty() ? std::vector<std::string>{} : expand_host_list(hosts)};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<Job> ask_squeue(const std::string& selection, const std::stop_token& stop = {}) {
  const ProgramResult result =
      run_programs({{"squeue", "--noheader", "--all", selection, "--format=%i|%u|%N|%j"}}, kSqueuePatience, stop)[0];
  if (result.start_error == ENOENT) throw InputError("Slurm's squeue is not on the PATH");
  if (result.start_error != 0) throw InputError("cannot run squeue: " + system_message(result.start_error));
  if (!result.exit_code)
    throw InputError(fmt::format("squeue gave no answer within {}", describe_duration(kSqueuePatience)));
  if (result.exit_code != 0) {
    const auto lines = split(result.err, "\n");
    throw InputError("squeue failed: " +
                     (lines.empty() ? fmt::format("exit status {}", *result.exit_code) : printable(lines.back())));
  }
  return parse_squeue(result.out);
}

}  // namespace

std::vector<Job> parse_squeue(std::string_view output) {
  std::vector<Job> jobs;
  std::size_t hosts = 0;
  for (const std::string_view line : split(output, "\n")) {
    if (auto job = parse_squeue_line(line)) hosts += jobs.emplace_back(std::move(*job)).hosts.size();
    if (hosts > kMostHostsOfAllJobs) {
      throw InputError(fmt::format("squeue's jobs are past the limit of {} hosts", with_commas(kMostHostsOfAllJobs)));
    }
  }
  return jobs;
}

std::vector<Job> running_jobs(const std::stop_token& stop) { return ask_squeue("--states=RUNNING", stop); }

Job running_job(const std::string& id) {
  if (!is_job_id(id)) throw InputError(fmt::format("'{}' is not a Slurm job id", id));
  const std::vector<Job> parts = ask_squeue("--jobs=" + id);
  if (parts.empty())
    throw InputError(fmt::format("Slurm has no job {} that is still running", id), "name its hosts with --hosts");
  Job job{id, parts.front().user, parts.front().name};
  for (const Job& part : parts) job.hosts.insert(job.hosts.end(), part.hosts.begin(), part.hosts.end());
  if (job.hosts.empty()) throw InputError(fmt::format("job {} has no hosts yet", id));
  return job;
}

}  // namespace fabric_inspect::jobs
