#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "recording/replay.hpp"
#include "tui/model/playback.hpp"

namespace fabric_inspect::tui {
namespace {

class RecordedPlayback : public Playback {
 public:
  RecordedPlayback(recording::Replay& replay, FrameRange frames, bool is_paused, Duration interval,
                   checks::FabricQuestion question)
      : replay_(replay),
        judge_(std::move(question)),
        status_{.frames = frames.last + 1,
                .span = {replay.time_of(0), replay.time_of(frames.last)},
                .interval = interval,
                .is_live = false,
                .is_paused = is_paused},
        wanted_(frames.first),
        thread_([this](const std::stop_token& stop) { read(stop); }) {}

  Status status() override {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    const Instant now = system_clock().now();
    if (status_.scene && status_.frame == wanted_ && !status_.is_paused && now - shown_at_ >= status_.interval) {
      status_.is_paused = wanted_ + 1 == status_.frames;
      want(wanted_ + 1);
    }
    if (is_ready() && (!status_.scene || status_.frame != wanted_)) {
      status_.scene = recent_[wanted_];
      status_.frame = wanted_;
      shown_at_ = now;
    }
    status_.is_seeking = status_.is_paused && status_.frame != wanted_;
    return status_;
  }

  void set_paused(bool is_paused) override {
    const std::lock_guard lock(mutex_);
    status_.is_paused = is_paused;
  }

  void set_interval(Duration interval) override {
    const std::lock_guard lock(mutex_);
    status_.interval = interval;
  }

  void step(std::ptrdiff_t frames) override {
    const std::lock_guard lock(mutex_);
    status_.is_paused = true;
    want(std::max<std::ptrdiff_t>(0, static_cast<std::ptrdiff_t>(wanted_) + frames));
  }

  void go_to(WallTime time) override {
    const std::lock_guard lock(mutex_);
    status_.is_paused = true;
    want(replay_.find(time));
  }

 private:
  bool is_ready() const { return recent_.holds(wanted_) && recent_[wanted_]->is_judged(); }

  /// Only a frame that is shown needs it, not those that lead up to it.
  void judge_wanted(std::unique_lock<std::mutex>& lock) {
    const std::size_t frame = wanted_;
    std::shared_ptr<const Scene> scene = recent_[frame];
    lock.unlock();
    scene = with_judgement(*scene, judge_.judge(scene->window));
    lock.lock();
    recent_.replace(frame, std::move(scene));
  }

  void want(std::size_t frame) {
    wanted_ = std::max(oldest_, std::min(frame, status_.frames - 1));
    wanted_changed_.notify_all();
  }

  /// Works towards the wanted frame one at a time, so that a new wish takes over at once.
  void read(const std::stop_token& stop) try {
    SceneBuilder builder;
    std::unique_lock lock(mutex_);
    while (wanted_changed_.wait(lock, stop, [this] { return !is_ready(); }) && !stop.stop_requested()) {
      if (recent_.holds(wanted_)) {
        judge_wanted(lock);
        continue;
      }
      std::size_t next = recent_.end();
      if (const std::size_t start = std::max(oldest_, start_of_history(wanted_)); next > wanted_ || next < start) {
        builder = {};
        recent_ = {};
        next = start;
      }
      lock.unlock();
      try {
        auto scene = builder.add(replay_.frame(next));
        lock.lock();
        recent_.add(next, std::move(scene));
      } catch (const recording::FrameDropped& dropped) {
        lock.lock();
        oldest_ = dropped.oldest;
        want(wanted_);
      }
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }

  recording::Replay& replay_;  // only its times are used outside the thread
  Judge judge_;
  std::mutex mutex_;
  std::condition_variable_any wanted_changed_;
  Status status_;
  std::size_t wanted_;
  std::size_t oldest_ = 0;  // that the file still holds
  Instant shown_at_;
  RecentScenes recent_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Playback> recorded_playback(recording::Replay& replay, FrameRange frames, bool is_paused,
                                            Duration interval, checks::FabricQuestion question) {
  return std::make_unique<RecordedPlayback>(replay, frames, is_paused, interval, std::move(question));
}

}  // namespace fabric_inspect::tui
