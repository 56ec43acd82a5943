#include "base/work_queue.hpp"

#include <utility>

namespace fabric_inspect {

void WorkQueue::add(std::function<void()> job) {
  if (results_.size() == kMostUnfinished) await_oldest();
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  // The result keeps the task alive, so the job is moved out of it, and freed by the thread that used it.
  std::packaged_task<void()> task([this, job = std::move(job)]() mutable {
    if (std::exchange(has_failed_, true)) return;
    std::exchange(job, nullptr)();
    has_failed_ = false;
  });
  results_.push_back(task.get_future());
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(task));
  added_.notify_one();
}

void WorkQueue::finish() {
  while (!results_.empty()) await_oldest();
}

void WorkQueue::await_oldest() {
  std::future<void> oldest = std::move(results_.front());
  results_.pop_front();
  oldest.get();
}

void WorkQueue::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    std::packaged_task<void()> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace fabric_inspect
