// --job and --this-job: a job's hosts in place of --hosts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "jobs/job.hpp"
#include "source/source.hpp"

namespace fabric_inspect::cli {

struct JobOptions {
  std::optional<std::string> job;
  bool this_job = false;

  bool names_job() const { return job || this_job; }
};

void add_job_options(Command& command, JobOptions& into);

/// Says so where it may have had more hosts. Throws InputError.
jobs::Job slurm_job(const std::string& id);

/// Those of the demo cluster, or with null Slurm's. Nothing where it cannot be asked.
std::optional<std::vector<jobs::Job>> jobs_running_now(const sim::Demo* demo);

/// The hosts of the job, which the demo cluster or else the scheduler knows; without a job, those of --hosts. Throws
/// InputError.
std::vector<std::string> chosen_hosts(const JobOptions& options, const source::Source& source);

}  // namespace fabric_inspect::cli
