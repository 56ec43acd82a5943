// A bad pair has two ends. This finds the one at fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "rtt/job.hpp"

namespace fabric_inspect::rtt {

/// A doubtful pair is no finding, but does not speak for its ends either: a host near the limit has pairs on both
/// sides.
enum class Grade : std::uint8_t { good, doubtful, bad };

struct Evidence {
  Pair pair;
  Grade grade = Grade::good;
};

struct Suspect {
  End end;
  std::vector<std::size_t> bad;  // places in the evidence
  std::size_t pairs = 0;         // without those that an earlier suspect explains
};

struct Suspects {
  std::vector<Suspect> ends;
  std::vector<std::size_t> unexplained;
};

/// An end is at fault where at least two of its pairs are bad, at most a quarter are good, and a partner in a bad one
/// fares better elsewhere. The worst go first, and their pairs then count against nobody else.
Suspects find_suspects(const std::vector<Evidence>& evidence);

}  // namespace fabric_inspect::rtt
