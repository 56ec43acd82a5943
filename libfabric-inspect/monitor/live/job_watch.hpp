#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "monitor/sweep.hpp"

namespace fabric_inspect::monitor {

/// Asks Slurm for its running jobs now and then, on a thread of its own, because squeue can hang.
class JobWatch {
 public:
  JobWatch();

  /// The same pointer until something changes.
  std::shared_ptr<const JobList> latest() const;

 private:
  void run(const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::shared_ptr<const JobList> latest_;
  std::jthread thread_;
};

}  // namespace fabric_inspect::monitor
