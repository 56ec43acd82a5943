#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "monitor/sweep.hpp"

namespace fabric_inspect::recording {

/// A sweep as a recording holds it, compressed.
struct StoredSweep {
  using Blob = std::shared_ptr<const std::string>;  // shared with the sweep before, where nothing changed

  std::uint64_t number = 0;  // from 1, in this process
  WallTime time;
  std::int64_t duration_us = 0;
  bool is_key = false;
  Blob topology;
  Blob jobs;
  std::optional<std::string> outage;
  std::string samples;
  std::string slow;
  std::size_t bytes = 0;  // that it adds to the sweep before
};

/// How much of the past a recording keeps.
struct Retention {
  std::optional<Duration> time;
  std::optional<std::uint64_t> bytes;
};

/// Encodes each sweep as its difference from the one before, and now and then as a key.
class SweepEncoder {
 public:
  explicit SweepEncoder(Retention keep) : keep_(keep) {}

  StoredSweep encode(std::shared_ptr<const monitor::Sweep> sweep);

  /// A place in the sequence, from which a new file can start.
  struct Mark {
    std::shared_ptr<const monitor::Sweep> sweep;  // null before the first
    std::uint64_t number = 0;
    StoredSweep::Blob topology;
    StoredSweep::Blob jobs;

    StoredSweep as_key() const;
  };
  const Mark& last() const { return last_; }

 private:
  bool needs_key(const monitor::Sweep& sweep) const;

  Retention keep_;
  Mark last_;
  unsigned since_key_ = 0;
  std::uint64_t bytes_since_key_ = 0;
  WallTime last_key_;
};

}  // namespace fabric_inspect::recording
