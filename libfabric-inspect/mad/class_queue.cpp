#include "mad/class_queue.hpp"

#include <algorithm>
#include <utility>

namespace fabric_inspect::mad {

ClassQueue::Line& ClassQueue::line_to_serve() {
  if (!preferred_line_.empty()) return preferred_line_;
  const bool has_room_for_another = begun_line_.size() < window_;
  return has_room_for_another && !line_.empty() ? line_ : begun_line_;
}

DeviceQueue* ClassQueue::next() {
  while (!line_.empty() || !begun_line_.empty() || !preferred_line_.empty()) {
    // One dead rack at the head of the line must not condemn the class.
    if (!is_proven_) std::swap(line_.front(), line_[draw_() % line_.size()]);
    Line& line = line_to_serve();
    DeviceQueue* const peer = line.front();
    line.pop_front();

    if (!is_proven_ && !is_given_up_ && !peer->has_ever_answered() && !peer->is_on_trial) {
      if (on_trial_ == kTrialDevices) {
        held_.push_back(peer);
        continue;
      }
      peer->is_on_trial = true;
      ++on_trial_;
    }
    peer->is_in_line = false;
    if (peer->waiting.empty() || !has_room(*peer)) continue;
    peer->last_turn = ++turns_;
    return peer;
  }
  return nullptr;
}

void ClassQueue::note_answer(DeviceQueue& peer, Instant now) {
  const bool is_first = !peer.has_ever_answered();
  peer.last_answer = now;
  peer.is_responsive = true;
  if (is_proven_ || !is_first) return;

  if (std::exchange(peer.is_on_trial, false)) --on_trial_;
  std::erase(ignoring_, &peer);
  is_proven_ = ++answered_ >= kAnswersThatProve;
  is_given_up_ = false;
  release_held();
}

void ClassQueue::note_silence(DeviceQueue& peer) {
  peer.is_responsive = false;
  if (is_proven_ || !peer.is_on_trial || std::ranges::count(ignoring_, &peer) != 0) return;
  ignoring_.push_back(&peer);
  is_given_up_ = ignoring_.size() == kTrialDevices;
  if (is_given_up_) release_held();
}

void ClassQueue::reconsider() {
  if (!std::exchange(is_given_up_, false)) return;
  for (DeviceQueue* peer : ignoring_) peer->is_on_trial = false;
  ignoring_.clear();
  on_trial_ = 0;
}

void ClassQueue::release_held() {
  line_.insert(line_.end(), held_.begin(), held_.end());
  held_.clear();
}

}  // namespace fabric_inspect::mad
