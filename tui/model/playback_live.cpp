#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>

#include "recording/frame_stream.hpp"
#include "tui/model/playback.hpp"

namespace fabric_inspect::tui {
namespace {

class LivePlayback : public Playback {
 public:
  LivePlayback(monitor::Monitor& monitor, recording::Recorder* recorder, std::size_t most_frames,
               checks::FabricQuestion question)
      : monitor_(monitor),
        recorder_(recorder),
        judge_(std::move(question)),
        thread_([=, this](const std::stop_token& stop) { feed(stop, recorder, most_frames); }) {}

  Status status() override {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    Status status{.frames = recent_.end(), .interval = monitor_.interval(), .nodes_found = monitor_.nodes_found()};
    status.unrecorded = recorder_ != nullptr ? recorder_->waiting() : 0;
    if (status.frames == 0) return status;
    status.is_paused = held_ != nullptr;
    status.frame = shown();
    status.scene = held_ ? held_ : recent_[shown()];
    status.span = {recent_[recent_.first()]->time(), recent_[recent_.end() - 1]->time()};
    return status;
  }

  void set_paused(bool is_paused) override {
    const std::lock_guard lock(mutex_);
    is_paused ? hold(shown()) : held_.reset();
  }

  void set_interval(Duration interval) override { monitor_.set_interval(interval); }

  void step(std::ptrdiff_t frames) override {
    const std::lock_guard lock(mutex_);
    // During a long pause the frames around the held one are forgotten, and none that is left lies before it.
    if (frames < 0 && held_ && held_frame_ < recent_.first()) return;
    hold(std::max<std::ptrdiff_t>(0, static_cast<std::ptrdiff_t>(shown()) + frames));
  }

  void go_to(WallTime time) override {
    const std::lock_guard lock(mutex_);
    std::size_t frame = recent_.first();
    while (frame < recent_.end() && recent_[frame]->time() < time) ++frame;
    hold(frame);
  }

 private:
  std::size_t shown() const { return held_ ? held_frame_ : recent_.end() - 1; }

  void hold(std::size_t frame) {
    if (recent_.end() == 0) return;
    held_frame_ = std::clamp(frame, recent_.first(), recent_.end() - 1);
    held_ = recent_[held_frame_];
  }

  void feed(const std::stop_token& stop, recording::Recorder* recorder, std::size_t most_frames) try {
    recording::FrameStream stream(monitor_, recorder);
    SceneBuilder builder;
    const auto judging = [this](const monitor::SweepWindow& window) {
      return judge_.submit(window, std::min<Duration>(monitor_.interval() / 4, std::chrono::milliseconds(100)));
    };
    std::shared_ptr<const Scene> last;
    for (std::size_t count = 0; !stop.stop_requested();) {
      constexpr std::chrono::milliseconds briefly(20);
      if (count == most_frames) std::this_thread::sleep_for(briefly);
      if (auto frame = count < most_frames ? stream.next(briefly) : std::nullopt) {
        last = builder.add(std::move(*frame), judging);
        const std::lock_guard lock(mutex_);
        recent_.add(count++, last);
      } else if (!last && stream.last()) {
        builder.prepare(stream.last()->topology);
      } else if (auto judgement = judge_.newest(); last && judgement != last->judgement) {
        last = with_judgement(*last, std::move(judgement));
        const std::lock_guard lock(mutex_);
        recent_.replace(count - 1, last);
        if (held_ && held_frame_ == count - 1) held_ = last;
      }
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
  }

  monitor::Monitor& monitor_;
  const recording::Recorder* recorder_;
  BackgroundJudge judge_;
  std::mutex mutex_;
  RecentScenes recent_;
  std::shared_ptr<const Scene> held_;
  std::size_t held_frame_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Playback> live_playback(monitor::Monitor& monitor, recording::Recorder* recorder,
                                        std::size_t most_frames, checks::FabricQuestion question) {
  return std::make_unique<LivePlayback>(monitor, recorder, most_frames, std::move(question));
}

}  // namespace fabric_inspect::tui
