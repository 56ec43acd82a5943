#pragma once

#include "model/observation.hpp"

namespace fabric_inspect::checks {

/// The kinds of reading of an observation, from one pass over its nodes and ports.
struct ReadingCensus {
  explicit ReadingCensus(const Observation& observation);

  ReadingKinds held;     // somewhere with a value
  ReadingKinds missing;  // somewhere with a cause
  ReadingKinds lacking;  // somewhere with a cause that leaves an answer partial

  bool was_asked(ReadingKind kind) const { return held.has(kind) || missing.has(kind); }
};

}  // namespace fabric_inspect::checks
