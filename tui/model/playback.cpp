#include "tui/model/playback.hpp"

#include <algorithm>

namespace fabric_inspect::tui {

void RecentScenes::add(std::size_t frame, std::shared_ptr<const Scene> scene) {
  constexpr std::size_t most_samples = 150'000, most_scenes = 300;
  if (frame != end()) {
    scenes_.clear();
    first_ = frame;
  }
  const std::size_t room = std::clamp<std::size_t>(most_samples / (scene->status.size() + 1), 1, most_scenes);
  scenes_.push_back(std::move(scene));
  for (; scenes_.size() > room; ++first_) scenes_.pop_front();
}

}  // namespace fabric_inspect::tui
