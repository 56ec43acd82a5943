#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/time.hpp"

namespace fabric_inspect::rtt {

/// Both ends are included.
struct Bin {
  Duration from{};
  Duration to{};
  std::uint64_t count = 0;
};

/// Percentiles go by nearest rank, so each is a time that was measured.
struct Distribution {
  std::uint64_t count = 0;
  Duration min{};
  Duration median{};
  Duration p99{};
  Duration p999{};
  Duration max{};
  std::vector<Bin> histogram;  // from min to max without a gap, finer up to p99
};

/// Sorts the times, of which there is at least one.
Distribution distribution_of(std::span<Duration> times);

}  // namespace fabric_inspect::rtt
