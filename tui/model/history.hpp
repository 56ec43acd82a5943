// The last frames of every port, in three bytes each.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tui/model/topology_index.hpp"
#include "tui/widgets/figures.hpp"

namespace fabric_inspect::tui {

inline constexpr std::size_t kHistoryLength = 120;

enum class Measure : std::uint8_t { tx, rx, busier_way, stall, errors };

/// One frame of every port.
class Trace {
 public:
  Trace(WallTime time, std::size_t tracks) : time_(time), marks_(tracks) {}

  /// Shares of the link's rate, and of the time.
  void set(Track track, std::optional<double> tx, std::optional<double> rx, std::optional<double> stall);
  void mark_errors(Track track) { marks_[track].has_errors = 1; }

  /// The mean of the ports' loads, or the worst of their stalls. Errors are 0 or 1.
  std::optional<float> of(std::span<const Slot> slots, const TopologyIndex& index, Measure measure) const;
  WallTime time() const { return time_; }

 private:
  /// 0 is unknown. Steps are finer near the bottom, where most links are.
  struct Mark {
    std::uint8_t tx = 0;
    std::uint8_t rx = 0;
    std::uint8_t stall : 7 = 0;
    std::uint8_t has_errors : 1 = 0;
  };

  WallTime time_;
  std::vector<Mark> marks_;
};

/// Oldest first.
using History = std::vector<std::shared_ptr<const Trace>>;

/// The last `length` frames, unknown before the first.
Series series_of(const History& history, std::span<const Slot> slots, const TopologyIndex& index, Measure measure,
                 int length);

}  // namespace fabric_inspect::tui
