// The scheduler's queues for one class of MAD: which devices have something to send, and whose turn it is.
#pragma once

#include <deque>
#include <list>
#include <random>
#include <unordered_map>
#include <vector>

#include "mad/scheduler.hpp"

namespace fabric_inspect::mad {

struct PendingMad {
  Request request;
  Scheduler::Handler handler;
  DeviceQueue* peer = nullptr;
  Expect expect = Expect::answer;
  std::uint8_t repeats = 0;
  std::uint8_t repeats_after_pauses = 0;
  bool counts_at_device = false;
  bool is_overdue = false;
  std::uint32_t transaction = 0;
  Lid addressed_to{};  // before any redirection
  Instant sent_at;     // moved on by each pause of this process
  Duration paused{};   // since it was sent
};

/// A list, so that a MAD moves between queues without being copied.
using PendingMads = std::list<PendingMad>;

/// One device, as one class sees it: a device can answer SMPs and ignore the others.
struct DeviceQueue {
  PendingMads waiting;
  unsigned in_flight = 0;
  Instant last_answer = Instant::min();
  std::uint64_t last_turn = 0;
  bool is_in_line = false;
  bool is_responsive = false;  // it has answered, and not gone silent since
  bool is_on_trial = false;
  bool is_preferred = false;  // it goes before the others, once the class is proven

  bool has_ever_answered() const { return last_answer != Instant::min(); }
};

/// Devices take turns, one request each. Only as many take part as fill the window, and the next joins when one is
/// done: what is known of them then stays in the processor's cache.
///
/// A refused GMP raises a trap at the subnet manager, so a guarded class starts on trial: a few dozen devices, drawn
/// from those that wait, get one request at a time. If they all ignore it, the class is given up. Two answers prove
/// nothing: the local port and the subnet manager's answer even a limited member of the partition.
class ClassQueue {
 public:
  static constexpr unsigned kTrialDevices = 48;
  static constexpr unsigned kAnswersThatProve = 3;

  ClassQueue(unsigned window, unsigned per_device, bool is_guarded)
      : window_(window), per_device_(per_device), is_proven_(!is_guarded) {}

  DeviceQueue& peer(NodeId device) { return devices_[device]; }

  bool has_room(const DeviceQueue& peer) const {
    return peer.in_flight < (is_proven_ || peer.has_ever_answered() ? per_device_ : 1);
  }
  bool is_on_trial() const { return !is_proven_ && !is_given_up_; }
  /// While a trial has devices to draw from, more would only bias the draw.
  bool wants_more() const { return line_.size() + begun_line_.size() + held_.size() < (is_on_trial() ? 1 : window_); }

  /// Call whenever the peer may have both work and room.
  void line_up(DeviceQueue& peer) {
    if (peer.is_in_line || peer.waiting.empty() || !has_room(peer)) return;
    peer.is_in_line = true;
    line_for(peer).push_back(&peer);
  }

  /// The peer whose turn it is; null where none may send. If is_given_up() on it, its MADs must fail instead.
  DeviceQueue* next();
  bool is_given_up(const DeviceQueue& peer) const { return is_given_up_ && !peer.has_ever_answered(); }

  void note_answer(DeviceQueue& peer, Instant now);
  void note_silence(DeviceQueue& peer);
  void reconsider();

 private:
  using Line = std::deque<DeviceQueue*>;

  Line& line_for(const DeviceQueue& peer) {
    if (!is_proven_) return line_;
    if (peer.is_preferred) return preferred_line_;
    const bool has_begun = peer.last_turn != 0 && turns_ - peer.last_turn < 4 * std::uint64_t{window_};
    return has_begun ? begun_line_ : line_;
  }
  Line& line_to_serve();
  void release_held();

  unsigned window_;
  unsigned per_device_;
  std::unordered_map<NodeId, DeviceQueue, NodeIdHash> devices_;
  Line line_;
  Line begun_line_;  // of those that had a turn a moment ago
  Line preferred_line_;
  std::uint64_t turns_ = 0;

  bool is_proven_;
  bool is_given_up_ = false;
  unsigned answered_ = 0;
  unsigned on_trial_ = 0;
  std::vector<DeviceQueue*> ignoring_;
  std::vector<DeviceQueue*> held_;  // until the trial ends
  std::minstd_rand draw_;
};

}  // namespace fabric_inspect::mad
