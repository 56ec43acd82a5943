#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "jobs/slurm.hpp"

namespace fabric_inspect::jobs {

namespace {

/// Any user can name a job so that it reads as further lines, each with a vast range.
constexpr std::size_t kMostHostsOfAllJobs = 2'000'000;

/// Of a job in any other state, Slurm gives as the end its time limit.
constexpr auto kEndedStates =
    std::to_array<std::string_view>({"BOOT_FAIL", "CANCELLED", "COMPLETED", "COMPLETING", "DEADLINE", "FAILED",
                                     "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REQUEUED", "TIMEOUT"});

struct JobFields {
  std::string_view id, state, start, end, user, hosts, name;
};

/// Takes so many fields off the line. The last one, the job's name, can hold the separator.
template <std::size_t kCount>
std::optional<std::array<std::string_view, kCount>> take_fields(std::string_view& line) {
  std::array<std::string_view, kCount> fields;
  for (std::string_view& field : fields) {
    const std::size_t end = line.find('|');
    if (end == std::string_view::npos) return std::nullopt;
    field = trim(line.substr(0, end));
    line.remove_prefix(end + 1);
  }
  return fields;
}

std::optional<WallTime> parse_epoch_seconds(std::string_view text) {
  const auto seconds = parse_number<std::uint32_t>(text);
  return seconds > 0U ? std::optional(WallTime(std::chrono::seconds(*seconds))) : std::nullopt;
}

std::optional<Job> job_of(const JobFields& fields) try {
  if (!is_job_id(fields.id)) return std::nullopt;
  const std::string_view state = fields.state.substr(0, fields.state.find(' '));  // "CANCELLED by 1000"
  const bool has_hosts = !fields.hosts.empty() && fields.hosts != "None assigned" && fields.hosts != "(null)";
  return Job{std::string(fields.id),
             printable(fields.user),
             printable(trim(fields.name)),
             has_hosts ? expand_host_list(fields.hosts) : std::vector<std::string>{},
             parse_epoch_seconds(fields.start),
             std::ranges::count(kEndedStates, state) > 0 ? parse_epoch_seconds(fields.end) : std::nullopt,
             state == "COMPLETING"};
} catch (const InputError&) {
  return std::nullopt;
}

std::optional<Job> parse_squeue_line(std::string_view line) {
  const auto fields = take_fields<3>(line);
  if (!fields) return std::nullopt;
  std::vector<std::string_view> head = split((*fields)[0]);
  head.resize(4);
  return job_of({head[0], head[1], head[2], head[3], (*fields)[1], (*fields)[2], line});
}

std::optional<Job> parse_sacct_line(std::string_view line) {
  const auto fields = take_fields<6>(line);
  if (!fields) return std::nullopt;
  const auto [id, state, start, end, user, hosts] = *fields;
  // The completion log has "ada(1000)".
  return job_of({id, state, start, end, user.substr(0, user.find('(')), hosts, line});
}

std::vector<Job> parse_job_lines(std::string_view output, std::optional<Job> (*parse_line)(std::string_view)) {
  std::vector<Job> jobs;
  std::size_t hosts = 0;
  for (const std::string_view line : split(output, "\n")) {
    if (auto job = parse_line(line)) hosts += jobs.emplace_back(std::move(*job)).hosts.size();
    if (hosts > kMostHostsOfAllJobs) {
      throw InputError(fmt::format("Slurm's jobs are past the limit of {} hosts", with_commas(kMostHostsOfAllJobs)));
    }
  }
  return jobs;
}

}  // namespace

std::vector<Job> parse_squeue(std::string_view output) { return parse_job_lines(output, parse_squeue_line); }

std::vector<Job> parse_sacct(std::string_view output) {
  std::vector<Job> jobs;
  std::map<std::string, std::size_t> places;
  for (Job& run : parse_job_lines(output, parse_sacct_line)) {
    const auto [place, is_new] = places.try_emplace(run.id, jobs.size());
    if (is_new) jobs.emplace_back();
    Job& kept = jobs[place->second];
    if (is_new || (!run.hosts.empty() && (kept.hosts.empty() || run.started >= kept.started))) kept = std::move(run);
  }
  return jobs;
}

std::vector<std::string> parse_allocated_hosts(std::string_view output) {
  constexpr std::string_view key = "Nodes=";
  std::string lists;
  for (const std::string_view line : split(output, "\n")) {
    const std::vector<std::string_view> pieces = split(line);
    if (pieces.size() > 1 && pieces[0].starts_with(key) && pieces[1].starts_with("CPU_IDs=")) {
      lists.append(pieces[0].substr(key.size())).append(",");
    }
  }
  return expand_host_list(lists);
}

}  // namespace fabric_inspect::jobs
