#include "monitor/journal.hpp"

#include <fmt/format.h>

#include "base/local_time.hpp"
#include "base/text.hpp"

namespace fabric_inspect::monitor {
namespace {

constexpr std::size_t kMostErrorEntriesAFrame = 100;

}  // namespace

std::string Journal::Entry::text() const {
  if (errors.empty()) return event.text;
  std::vector<std::string> counts;
  counts.reserve(errors.size());
  for (const auto& [counter, count] : errors)
    counts.push_back(fmt::format("{} +{}", info(counter).name, with_commas(count)));
  return fmt::format("{}: {}{}", event.text, join(counts), until == time ? "" : ", until " + time_of_day(until));
}

void Journal::add(const Frame& frame) {
  add_errors(frame);
  for (const Event& event : frame.events) append(frame.sweep->time, event);
  if (std::ssize(entries_) > kMostEntries) entries_.erase(entries_.begin(), entries_.end() - kMostEntries);
}

void Journal::add_errors(const Frame& frame) {
  if (frame.rises.empty()) return;
  const WallTime now = frame.sweep->time;
  std::map<PortKey, std::size_t> going_on;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = *entries_[i];
    if (!entry.errors.empty() && now - entry.until < kPauseThatEndsAnEntry) going_on[*entry.event.at] = i;
  }
  std::size_t fresh = 0;
  for (std::size_t next = 0; next < frame.rises.size();) {
    const Slot slot = frame.rises[next].slot;
    const auto rises = frame.rises_at(slot);
    next += rises.size();
    const auto add_rises = [&](Entry& entry) {
      entry.until = now;
      for (const Frame::Rise& rise : rises) entry.errors[rise.counter] += rise.by;
    };
    const Topology& topology = frame.topology();
    if (const auto known = going_on.find(topology.key(slot)); known != going_on.end()) {
      // Earlier scenes still hold the entry as it was.
      auto longer = std::make_shared<Entry>(*entries_[known->second]);
      add_rises(*longer);
      entries_[known->second] = std::move(longer);
    } else if (++fresh <= kMostErrorEntriesAFrame) {
      add_rises(append(now, {EventKind::errors, topology.key(slot), topology.fabric.label(topology.ports[slot])}));
    }
  }
  if (fresh > kMostErrorEntriesAFrame) {
    append(now, {EventKind::errors, std::nullopt, "and on " + counted(fresh - kMostErrorEntriesAFrame, "more port")});
  }
}

Journal::Entry& Journal::append(WallTime time, Event event) {
  auto entry = std::make_shared<Entry>(Entry{++count_, time, time, std::move(event)});
  entries_.push_back(entry);
  return *entry;
}

}  // namespace fabric_inspect::monitor
