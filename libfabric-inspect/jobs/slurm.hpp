#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/job.hpp"

namespace fabric_inspect::jobs {

/// Slurm's running jobs. Both throw InputError where squeue is absent, fails or hangs.
std::vector<Job> running_jobs(const std::stop_token& stop = {});
/// Also throws where there is no such job, or it has no hosts yet.
Job running_job(const std::string& id);

/// Lines of "ID|USER|HOSTS|NAME". A job's name can hold anything, so what is no such line is passed over. Throws
/// InputError past a limit.
std::vector<Job> parse_squeue(std::string_view output);

}  // namespace fabric_inspect::jobs
