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

float from_level(int level, int steps) {
  return static_cast<float>((level - 1) * (level - 1)) / static_cast<float>(steps * steps);
}

}  // namespace

void Trace::set(Track track, std::optional<double> tx, std::optional<double> rx, std::optional<double> stall) {
  marks_[track] = {to_level(tx, kLoadSteps), to_level(rx, kLoadSteps),
                   static_cast<std::uint8_t>(to_level(stall, kStallSteps) & 0x7F)};
}

std::optional<float> Trace::of(std::span<const Slot> slots, const TopologyIndex& index, Measure measure) const {
  if (measure == Measure::busier_way) return std::max(of(slots, index, Measure::tx), of(slots, index, Measure::rx));
  float sum = 0, count = 0;
  int worst = 0;
  for (const Slot slot : slots) {
    if (index.tracks[slot] >= marks_.size()) continue;
    const Mark& mark = marks_[index.tracks[slot]];
    if (measure == Measure::errors && mark.has_errors != 0) return 1;
    const int level = measure == Measure::stall ? mark.stall : measure == Measure::rx ? mark.rx : mark.tx;
    if (level == 0) continue;
    worst = std::max(worst, level);
    sum += from_level(level, kLoadSteps);
    ++count;
  }
  if (count == 0) return std::nullopt;
  return measure == Measure::errors ? 0 : measure == Measure::stall ? from_level(worst, kStallSteps) : sum / count;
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
