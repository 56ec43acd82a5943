#pragma once

#include <memory>
#include <stop_token>

#include "monitor/sweep.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::monitor {

/// Where sweeps come from. One thread uses it.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// Before the first sweep. Throws where there is nothing to watch; later troubles are told in the sweeps.
  virtual void start(const std::stop_token& stop, const survey::Progress& progress) = 0;

  /// Devices that are slow to answer get at least `timeout`. What it gives after a stop is not to be used.
  virtual std::shared_ptr<Sweep> sweep(Duration timeout, const std::stop_token& stop) = 0;

  /// Spends the time between two sweeps. It may return early.
  virtual void rest(Instant until) = 0;
};

}  // namespace fabric_inspect::monitor
