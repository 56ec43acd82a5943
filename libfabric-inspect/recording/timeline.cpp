#include "recording/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/local_time.hpp"
#include "traffic/congestion.hpp"

namespace fabric_inspect::recording {

bool Timeline::add(const monitor::Frame& frame) {
  const std::uint64_t before = journal_.count();
  journal_.add(frame);
  return add_stalls(frame) || journal_.count() > before;
}

bool Timeline::add_stalls(const monitor::Frame& frame) {
  constexpr double much_worse = 1.2;
  const monitor::Topology& topology = frame.topology();
  const WallTime now = frame.sweep->time;
  bool has_news = false;
  for (monitor::Slot slot = 0; slot < topology.size(); ++slot) {
    const traffic::PortLoad load = frame.loads[slot];
    if (!(load.wait_ticks_per_second > 0)) continue;
    const double rank = traffic::stall_rank(load, topology.port(slot).link);
    if (rank < traffic::kStalledShare) continue;
    const PortKey key = topology.key(slot);
    const auto last = last_stalls_.find(key);
    if (last == last_stalls_.end() || now - stalls_[last->second].until >= monitor::Journal::kPauseThatEndsAnEntry) {
      if (stalls_.size() == monitor::Journal::kMostEntries) {
        ++stalls_left_out_;
        continue;
      }
      last_stalls_[key] = stalls_.size();
      stalls_.push_back({now, now, key, monitor::describe_link(topology.fabric, topology.ports[slot])});
    }
    Stall& stall = stalls_[last_stalls_[key]];
    has_news |= rank > stall.worst_rank * much_worse;
    stall.until = now;
    stall.worst_rank = std::max(stall.worst_rank, rank);
    stall.worst_share = std::max(stall.worst_share, load.stalled_share);
  }
  return has_news;
}

std::vector<Timeline::Entry> Timeline::entries() const {
  std::vector<Entry> all;
  for (const auto& entry : journal_.entries()) {
    all.push_back({entry->time, entry->until, word(entry->event.kind), entry->event.at, entry->text()});
  }
  for (const Stall& stall : stalls_) {
    const std::string how = stall.worst_share
                                ? fmt::format("waited to send up to {:.0f}% of the time", *stall.worst_share * 100)
                                : "PortXmitWait rose fast";
    all.push_back({stall.time, stall.until, kStalled, stall.at,
                   fmt::format("{}: {}{}", stall.link, how,
                               stall.until == stall.time ? "" : ", until " + time_of_day(stall.until))});
  }
  std::ranges::stable_sort(all, {}, &Entry::time);
  return all;
}

std::size_t Timeline::left_out() const { return journal_.count() - journal_.entries().size() + stalls_left_out_; }

}  // namespace fabric_inspect::recording
