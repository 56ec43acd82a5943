#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/journal.hpp"

namespace fabric_inspect::recording {

/// What happened in many frames: the journal's events and errors, and the ports that stalled.
class Timeline {
 public:
  struct Entry {
    WallTime time;
    WallTime until;
    std::string_view kind;  // an EventKind's word, or kStalled
    std::optional<PortKey> at;
    std::string text;
  };
  static constexpr std::string_view kStalled = "stalled";

  /// Whether the frame has news: an event, or errors or a stall that begin or get much worse.
  bool add(const monitor::Frame& frame);

  /// In order of time.
  std::vector<Entry> entries() const;
  /// How many did not fit.
  std::size_t left_out() const;

 private:
  struct Stall {
    WallTime time;
    WallTime until;
    PortKey at;
    std::string link;
    double worst_rank = 0;
    std::optional<float> worst_share;
  };

  bool add_stalls(const monitor::Frame& frame);

  monitor::Journal journal_;
  std::vector<Stall> stalls_;
  std::map<PortKey, std::size_t> last_stalls_;
  std::size_t stalls_left_out_ = 0;
};

}  // namespace fabric_inspect::recording
