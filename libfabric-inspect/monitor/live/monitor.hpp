#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "monitor/live/sampler.hpp"

namespace fabric_inspect::monitor {

/// The one thread that talks to the fabric. It sweeps on its own clock, and never waits for whoever takes the sweeps.
class Monitor {
 public:
  using JobSource = std::function<std::shared_ptr<const JobList>()>;

  /// `jobs` must not block.
  Monitor(std::unique_ptr<Sampler> sampler, Duration interval, JobSource jobs = {});

  /// The newest sweep, if not yet taken. Null where none comes in time. Throws what ended the sampler.
  std::shared_ptr<const Sweep> next(Duration timeout);

  Duration interval() const { return interval_; }
  void set_interval(Duration interval) { interval_ = interval; }

  /// While the first walk runs.
  std::size_t nodes_found() const { return nodes_found_; }

 private:
  void run(const std::stop_token& stop);
  void publish(std::shared_ptr<Sweep> sweep);

  std::unique_ptr<Sampler> sampler_;
  JobSource jobs_;
  std::atomic<Duration> interval_;
  std::atomic<std::size_t> nodes_found_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const Sweep> waiting_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace fabric_inspect::monitor
