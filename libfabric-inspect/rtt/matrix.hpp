#pragma once

#include <optional>
#include <string>

#include "jobs/launcher.hpp"
#include "rtt/blame.hpp"
#include "rtt/control.hpp"
#include "rtt/test_plan.hpp"

namespace fabric_inspect::rtt {

struct MatrixOptions {
  jobs::Launch launch;
  Control control;
  TestPlan plan;                    // for each pair: one test of round trips, with a budget, and any streams
  std::optional<std::string> rail;  // a shell pattern for the adapters' names
  bool cross_rail = false;
  std::optional<unsigned> rounds;
  Tolerance tolerance;

  /// How long a pair may take: its tests, and three waits that each run out.
  Duration session_limit() const {
    return *plan.budget + plan.stream_duration * static_cast<int>(plan.streams.size()) + 3 * control.timeout;
  }
};

/// Rank 0's part: it leads, and measures like any other. A rank that fails is in the result.
Job lead_matrix(const MatrixOptions& options, const Log& log);

/// The part of every other rank. Throws a Failure where the leader is lost, after logging what it had measured.
void follow_matrix(const std::string& leader, const MatrixOptions& options, const Log& log);

}  // namespace fabric_inspect::rtt
