#include "common/job_option.hpp"

#include <fmt/format.h>

#include "common/run.hpp"
#include "jobs/slurm.hpp"
#include "jobs/this_job.hpp"
#include "sim/demo.hpp"

namespace fabric_inspect::cli {
namespace {

constexpr std::size_t kMostJobsNamed = 10;

std::vector<std::string> hosts_of_demo_job(const sim::Demo& demo, const std::string& id) {
  std::vector<std::string> ids;
  for (const jobs::Job& job : demo.jobs(system_clock().now())) {
    if (job.id == id) return job.hosts;
    if (ids.size() < kMostJobsNamed) ids.push_back(job.id);
  }
  throw InputError("the simulated cluster runs no job " + id, "it has " + join(ids));
}

}  // namespace

void add_job_options(Command& command, JobOptions& into) {
  const Option job = command.option("--job", "ID", text(into.job), "Only the hosts of this Slurm job");
  command.flag("--this-job", into.this_job, "Only the hosts of the job that this runs in").excludes(job);
}

std::optional<std::vector<jobs::Job>> jobs_running_now(const sim::Demo* demo) try {
  return demo != nullptr ? demo->jobs(system_clock().now()) : jobs::running_jobs();
} catch (const InputError&) {
  return std::nullopt;
}

jobs::Job slurm_job(const std::string& id) {
  const jobs::FoundJob found = jobs::find_job(id);
  if (found.caveat) warn(*found.caveat);
  return found.job;
}

std::vector<std::string> chosen_hosts(const JobOptions& options, const source::Source& source) {
  const std::vector<std::string>& listed = source.options().selector.hosts;
  if (!options.names_job()) return listed;
  if (!listed.empty()) throw InputError("give either --hosts or a job");
  if (options.this_job) return jobs::hosts_of_this_job();
  if (source.demo() != nullptr) return hosts_of_demo_job(*source.demo(), *options.job);
  const jobs::Job job = slurm_job(*options.job);
  if (job.ended && !source.options().from) {
    warn(fmt::format("job {} ended at {}, and this is the fabric as it is now; --replay shows a recording of then",
                     job.id, to_rfc3339(*job.ended)));
  }
  return job.hosts;
}

}  // namespace fabric_inspect::cli
