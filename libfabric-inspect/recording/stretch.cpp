#include "recording/stretch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/local_time.hpp"

namespace fabric_inspect::recording {

namespace {

/// Slurm's times are whole seconds, and a recorder takes a moment to start.
constexpr std::chrono::seconds kGapWorthTelling{1};

void find_gaps(const Replay& replay, TimeSpan asked, Stretch& stretch) {
  std::vector<const Loss*> losses;
  for (const Loss& loss : replay.losses()) {
    if (loss.after > asked.last || (loss.before && loss.before < asked.first)) continue;
    losses.push_back(&loss);
    stretch.gaps.push_back(loss.text);
  }
  const auto add = [&](WallTime from, WallTime to) {
    const auto explains = [&](const Loss* loss) { return loss->after <= from && loss->before.value_or(to) >= to; };
    if (to - from <= kGapWorthTelling || std::ranges::any_of(losses, explains)) return;
    stretch.gaps.push_back(fmt::format("nothing was recorded from {}", describe_span({from, to})));
  };
  add(asked.first, replay.start_of(stretch.first));
  for (std::size_t frame = stretch.first; frame < stretch.last; ++frame)
    add(replay.time_of(frame), replay.start_of(frame + 1));
  add(replay.time_of(stretch.last), asked.last);
}

}  // namespace

Stretch find_stretch(const Replay& replay, std::optional<WallTime> from, std::optional<WallTime> to,
                     const std::string& what) {
  const TimeSpan recorded{replay.start_of(0), replay.time_of(replay.size() - 1)};
  const TimeSpan asked{from.value_or(recorded.first), to.value_or(recorded.last)};
  Stretch stretch{from ? replay.find(*from) : 0, to ? replay.find(*to) : replay.size() - 1};
  // The first frame after a break is not of that time.
  if (to && stretch.last > stretch.first && replay.start_of(stretch.last) >= *to) --stretch.last;
  if ((from && *from > replay.time_of(stretch.first)) || (to && replay.start_of(stretch.first) > *to) ||
      stretch.last < stretch.first) {
    const std::string when = from && to ? "from " + describe_span(asked)
                             : from     ? "from " + date_and_time(*from) + " on"
                                        : "up to " + date_and_time(*to);
    throw InputError(fmt::format("the recording {} has no frame {}{}", replay.path(), when,
                                 what.empty() ? "" : ", when " + what + " ran"),
                     "it runs from " + describe_span(recorded));
  }
  find_gaps(replay, asked, stretch);
  return stretch;
}

}  // namespace fabric_inspect::recording
