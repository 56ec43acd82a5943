#include "recording/frame_stream.hpp"

#include <utility>

namespace fabric_inspect {

std::optional<Frame> FrameStream::next(Duration patience) {
  std::shared_ptr<const Sweep> sweep = monitor_.next(patience);
  if (!sweep) return std::nullopt;
  if (recorder_ != nullptr) recorder_->append(sweep);
  const std::shared_ptr<const Sweep> before = std::exchange(last_, sweep);
  if (!before) return std::nullopt;
  return make_frame(*before, std::move(sweep));
}

}  // namespace fabric_inspect
