#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/job.hpp"

namespace fabric_inspect::jobs {

/// Slurm's running jobs. Throws InputError where squeue is absent, fails or hangs.
std::vector<Job> running_jobs(const std::stop_token& stop = {});

struct FoundJob {
  Job job;
  std::optional<std::string> caveat;  // a sentence, where it may have had more hosts
};

/// A job that runs, is completing or has ended: from squeue, or else sacct. Throws InputError where there is none, or
/// it never had hosts, or only some of them can be told.
FoundJob find_job(const std::string& id);

/// The hosts that the controller has given a job. Nothing where it does not say so in time.
std::optional<std::vector<std::string>> allocated_hosts(const std::string& id, Duration timeout);

/// Lines of "ID STATE START END|USER|HOSTS|NAME", with times in seconds since 1970. What follows ID may be absent. A
/// job's name can hold anything, so what is no such line is passed over. Throws InputError past a limit.
std::vector<Job> parse_squeue(std::string_view output);

/// Lines of "ID|STATE|START|END|USER|HOSTS|NAME". Of a job that was requeued, it gives the last run that had hosts.
std::vector<Job> parse_sacct(std::string_view output);

/// The hosts that 'scontrol --details show job' lists with their CPUs.
std::vector<std::string> parse_allocated_hosts(std::string_view output);

}  // namespace fabric_inspect::jobs
