#pragma once

#include <memory>
#include <optional>

#include "monitor/frame.hpp"
#include "monitor/live/monitor.hpp"
#include "recording/recorder.hpp"

namespace fabric_inspect::recording {

/// A monitor's sweeps as frames. A frame goes to the recorder before anybody gets to see it.
class FrameStream {
 public:
  /// `recorder` may be null.
  FrameStream(monitor::Monitor& monitor, Recorder* recorder) : monitor_(monitor), recorder_(recorder) {}

  /// Nothing where none comes in time. Throws what the monitor and the recorder do.
  std::optional<monitor::Frame> next(Duration timeout);
  /// The newest sweep, or null. The first makes no frame.
  const std::shared_ptr<const monitor::Sweep>& last() const { return last_; }

 private:
  monitor::Monitor& monitor_;
  Recorder* recorder_;
  std::shared_ptr<const monitor::Sweep> last_;
};

}  // namespace fabric_inspect::recording
