// The scenes that a dashboard shows, live or recorded. They are made on another thread, so no key waits for one.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "base/local_time.hpp"
#include "monitor/live/monitor.hpp"
#include "recording/recorder.hpp"
#include "recording/replay.hpp"
#include "tui/model/scene.hpp"

namespace fabric_inspect::tui {

class Playback {
 public:
  struct Status {
    std::shared_ptr<const Scene> scene;  // null before the first
    std::size_t frame = 0;               // the scene's number, from 0
    std::size_t frames = 0;              // so far
    TimeSpan span;                       // that go_to() can reach
    Duration interval{};
    bool is_live = true;
    bool is_paused = false;
    bool is_seeking = false;
    std::size_t nodes_found = 0;  // while the first walk runs
    std::size_t unrecorded = 0;   // frames that wait for a reader to let go of the recording
  };

  virtual ~Playback() = default;

  /// Throws what has ended the scenes.
  virtual Status status() = 0;
  virtual void set_paused(bool is_paused) = 0;
  virtual void set_interval(Duration interval) = 0;
  /// Both pause, and go as far as they can.
  virtual void step(std::ptrdiff_t frames) = 0;
  virtual void go_to(WallTime time) = 0;
};

/// Sweeps and the recording go on during a pause. `recorder` may be null. After `most_frames` it takes no more.
std::unique_ptr<Playback> live_playback(monitor::Monitor& monitor, recording::Recorder* recorder,
                                        std::size_t most_frames, checks::FabricQuestion question);

struct FrameRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// Shows a frame each interval. It opens at the first of `frames`, and ends with the last.
std::unique_ptr<Playback> recorded_playback(recording::Replay& replay, FrameRange frames, bool is_paused,
                                            Duration interval, checks::FabricQuestion question);

/// The latest scenes in a row, as many as a fixed amount of memory holds.
class RecentScenes {
 public:
  void add(std::size_t frame, std::shared_ptr<const Scene> scene);

  /// Of a frame that it holds.
  void replace(std::size_t frame, std::shared_ptr<const Scene> scene) { scenes_[frame - first_] = std::move(scene); }

  bool holds(std::size_t frame) const { return frame >= first_ && frame < end(); }
  const std::shared_ptr<const Scene>& operator[](std::size_t frame) const { return scenes_[frame - first_]; }
  std::size_t first() const { return first_; }
  std::size_t end() const { return first_ + scenes_.size(); }

 private:
  std::deque<std::shared_ptr<const Scene>> scenes_;
  std::size_t first_ = 0;
};

/// The earliest frame that leaves a mark on this one's graphs.
constexpr std::size_t start_of_history(std::size_t frame) { return frame - std::min(frame, kHistoryLength - 1); }

}  // namespace fabric_inspect::tui
