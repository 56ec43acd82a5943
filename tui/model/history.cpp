#include "tui/model/history.hpp"

#include <algorithm>
#include <cmath>

namespace fabric_inspect::tui {
namespace {

constexpr int kLoadSteps = 254;
constexpr int kStallSteps = 126;

std::uint8_t to_level(std::optional<double> share, int steps) {
  return static_cast<std::uint8_t>(share ? 1 + std::lround(std::sqrt(std::min(*share, 1.0)) * steps) : 0);
}

/// Turns levels back into shares. Those that are unknown do not count.
class Levels {
 public:
  Levels& add(int level) {
    const int steps = std::max(level - 1, 0);
    squares_ += std::int64_t{steps} * steps;
    count_ += level > 0 ? 1 : 0;
    return *this;
  }

  std::optional<float> mean(int steps = kLoadSteps) const {
    if (count_ == 0) return std::nullopt;
    return static_cast<float>(squares_) / static_cast<float>(count_ * steps * steps);
  }

 private:
  std::int64_t squares_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace

void Trace::set(Track track, std::optional<double> tx, std::optional<double> rx, std::optional<double> stall) {
  marks_[track] = {to_level(tx, kLoadSteps), to_level(rx, kLoadSteps),
                   static_cast<std::uint8_t>(to_level(stall, kStallSteps) & 0x7F)};
}

std::optional<float> Trace::of(std::span<const Slot> slots, const TopologyIndex& index, Measure measure) const {
  Levels tx, rx;
  int worst_stall = 0;
  bool has_errors = false;
  for (const Slot slot : slots) {
    if (index.tracks[slot] >= marks_.size()) continue;
    const Mark mark = marks_[index.tracks[slot]];
    tx.add(mark.tx);
    rx.add(mark.rx);
    worst_stall = std::max<int>(worst_stall, mark.stall);
    has_errors |= mark.has_errors != 0;
  }
  switch (measure) {
    case Measure::tx: return tx.mean();
    case Measure::rx: return rx.mean();
    case Measure::busier_way: return std::max(tx.mean(), rx.mean());
    case Measure::stall: return Levels().add(worst_stall).mean(kStallSteps);
    case Measure::errors: break;
  }
  if (has_errors) return 1;
  return tx.mean() ? std::optional(0.0F) : std::nullopt;
}

Series series_of(const History& history, std::span<const Slot> slots, const TopologyIndex& index, Measure measure,
                 int length) {
  Series series(std::max(length, 0));
  for (std::size_t back = 1; back <= std::min(series.size(), history.size()); ++back) {
    series[series.size() - back] = history[history.size() - back]->of(slots, index, measure);
  }
  return series;
}

}  // namespace fabric_inspect::tui
