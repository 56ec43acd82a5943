// The events of many frames.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "monitor/frame.hpp"

namespace fabric_inspect::monitor {

class Journal {
 public:
  static constexpr std::ptrdiff_t kMostEntries = 5000;
  static constexpr std::chrono::minutes kPauseThatEndsAnEntry{2};
  struct Entry {
    std::uint64_t number = 0;
    WallTime time;
    WallTime until;
    Event event;
    std::map<Counter, std::uint64_t> errors;

    std::string text() const;
  };

  /// Errors that go on at one port stay one entry, so that a bad cable does not bury all other news.
  void add(const Frame& frame);

  /// The last few thousand, oldest first.
  const std::vector<std::shared_ptr<const Entry>>& entries() const { return entries_; }
  /// Of all that it ever had.
  std::uint64_t count() const { return count_; }

 private:
  void add_errors(const Frame& frame);
  Entry& append(WallTime time, Event event);

  std::vector<std::shared_ptr<const Entry>> entries_;
  std::uint64_t count_ = 0;
};

}  // namespace fabric_inspect::monitor
