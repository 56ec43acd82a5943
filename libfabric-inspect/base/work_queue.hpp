#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace fabric_inspect {

/// Does jobs in order on one other thread, and none after one that throws. Its destructor drops those that wait.
///
/// A thread for each job would often start on the caller's core, and end before the kernel moved it to an idle one.
class WorkQueue {
 public:
  static constexpr std::size_t kMostUnfinished = 4;

  /// Waits for the job that was added `kMostUnfinished` earlier, and throws what that threw.
  void add(std::function<void()> job);
  /// The same for all jobs.
  void finish();

 private:
  void await_oldest();
  void work(const std::stop_token& stop);

  std::deque<std::future<void>> results_;
  bool has_failed_ = false;  // the other thread's
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::packaged_task<void()>> waiting_;
  std::jthread thread_;  // started by the first job
};

}  // namespace fabric_inspect
