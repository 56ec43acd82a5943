#include "monitor/live/job_watch.hpp"

#include <condition_variable>

#include "base/error.hpp"
#include "jobs/slurm.hpp"

namespace fabric_inspect::monitor {

JobWatch::JobWatch()
    : latest_(std::make_shared<JobList>(JobList{.problem = "waiting for squeue"})),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::shared_ptr<const JobList> JobWatch::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void JobWatch::run(const std::stop_token& stop) {
  // Every call is work for the cluster's one slurmctld.
  constexpr std::chrono::seconds pause{15};
  std::condition_variable_any stopped;
  while (!stop.stop_requested()) {
    JobList list;
    try {
      list.jobs = jobs::running_jobs(stop);
    } catch (const InputError& error) {
      list.problem = error.what();
    }
    std::unique_lock lock(mutex_);
    if (list != *latest_) latest_ = std::make_shared<JobList>(std::move(list));
    stopped.wait_for(lock, stop, pause, [] { return false; });
  }
}

}  // namespace fabric_inspect::monitor
