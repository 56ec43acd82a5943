#include "monitor/live/monitor.hpp"

#include <algorithm>

#include "base/clock.hpp"

namespace fabric_inspect::monitor {

Monitor::Monitor(std::unique_ptr<Sampler> sampler, Duration interval, JobSource jobs)
    : sampler_(std::move(sampler)),
      jobs_(std::move(jobs)),
      interval_(interval),
      thread_([this](const std::stop_token& stop) {
        try {
          run(stop);
        } catch (...) {
          const std::lock_guard lock(mutex_);
          failure_ = std::current_exception();
          changed_.notify_all();
        }
      }) {}

void Monitor::run(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  Clock& clock = system_clock();
  sampler_->start(stop, [this](std::size_t count, std::string_view) { nodes_found_ = count; });
  Instant started = clock.now();
  // The first sweep gives no rates, so nobody should wait long for the second.
  for (Duration longest_wait = 1s; !stop.stop_requested(); longest_wait = Duration::max()) {
    std::shared_ptr<Sweep> sweep = sampler_->sweep(interval() * 3 / 4, stop);
    if (stop.stop_requested()) break;
    publish(std::move(sweep));

    const auto due = [&] { return started + std::min(interval(), longest_wait); };
    const Instant finished = clock.now();
    do {
      sampler_->rest(std::min(due(), clock.now() + 20ms));
    } while (clock.now() < due() && !stop.stop_requested());
    // Keeps the beat, unless it has been missed.
    started = finished < due() && clock.now() < due() + 20ms ? due() : clock.now();
  }
}

void Monitor::publish(std::shared_ptr<Sweep> sweep) {
  if (jobs_) sweep->jobs = jobs_();
  const std::lock_guard lock(mutex_);
  waiting_ = std::move(sweep);
  changed_.notify_all();
}

std::shared_ptr<const Sweep> Monitor::next(Duration timeout) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, timeout, [this] { return waiting_ || failure_; })) return nullptr;
  if (!waiting_) std::rethrow_exception(failure_);
  return std::move(waiting_);
}

}  // namespace fabric_inspect::monitor
