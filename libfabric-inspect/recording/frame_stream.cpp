#include "recording/frame_stream.hpp"

#include <utility>

namespace fabric_inspect::recording {

std::optional<monitor::Frame> FrameStream::next(Duration timeout) {
  std::shared_ptr<const monitor::Sweep> sweep = monitor_.next(timeout);
  if (recorder_ != nullptr) sweep ? recorder_->append(sweep) : recorder_->catch_up();
  if (!sweep) return std::nullopt;
  const std::shared_ptr<const monitor::Sweep> before = std::exchange(last_, sweep);
  if (!before) return std::nullopt;
  return monitor::make_frame(before, std::move(sweep));
}

}  // namespace fabric_inspect::recording
