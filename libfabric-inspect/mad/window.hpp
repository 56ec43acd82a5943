#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace fabric_inspect::mad {

/// How many requests of one kind may be in flight.
///
/// An overdue request stops counting, so that silent devices time out side by side, but never more than four windows'
/// worth are outstanding. The window halves when devices that had answered time out, and grows back as answers come.
class Window {
 public:
  explicit Window(unsigned limit) : limit_(limit), size_(limit) {}

  bool has_room() const { return has_room_beside(keeps_places_ ? 2 : 0); }
  bool has_room_for_urgent() const { return has_room_beside(keeps_places_ ? 1 : 0); }
  unsigned most_outstanding() const { return 4 * limit_; }
  /// One for a request that does not wait for room, and one for an urgent request.
  void keep_places_free() { keeps_places_ = true; }

  void sent() { ++outstanding_; }
  void became_overdue() { ++overdue_; }
  void ended(bool was_overdue) {
    --outstanding_;
    overdue_ -= was_overdue ? 1 : 0;
  }

  void grow() {
    if (size_ == limit_ || ++answers_ < size_) return;
    answers_ = 0;
    ++size_;
  }

  /// Requests that were lost together are one sign of overload, so it halves at most once in `pause`.
  void shrink(Instant now, Duration pause) {
    if (now < next_shrink_) return;
    next_shrink_ = now + pause;
    size_ = std::max({size_ / 2, limit_ / 8, 1U});
    answers_ = 0;
  }

 private:
  bool has_room_beside(unsigned kept) const {
    return outstanding_ - overdue_ + kept < std::max(size_, kept + 1) && outstanding_ + kept < most_outstanding();
  }

  unsigned limit_;
  unsigned size_;
  bool keeps_places_ = false;
  unsigned outstanding_ = 0;
  unsigned overdue_ = 0;
  unsigned answers_ = 0;
  Instant next_shrink_ = Instant::min();
};

}  // namespace fabric_inspect::mad
