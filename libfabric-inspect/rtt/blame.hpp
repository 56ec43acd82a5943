// From pairs to causes: a pure function.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rtt/job.hpp"

namespace fabric_inspect::rtt {

enum class Fault : std::uint8_t { absent, died, silent, unusable, adapter_missing, unreachable, slow, low_bandwidth };
constexpr auto words_of(Fault) {
  return words("absent", "died", "silent", "unusable", "adapter_missing", "unreachable", "slow", "low_bandwidth");
}

/// Of a host (`rank`), an adapter (`rank` and `rail`), a pair (all four), or all between two rails (no ranks).
struct Finding {
  Fault fault = Fault::absent;
  std::optional<unsigned> rank;
  std::optional<unsigned> rail;
  std::optional<unsigned> peer_rank;
  std::optional<unsigned> peer_rail;
  std::string detail;
};

/// How many times worse than typical a pair may be. A link at half its width must not pass.
struct Tolerance {
  double round_trip = 2;
  double bandwidth = 1.5;
};

enum class Metric : std::uint8_t { round_trip, bandwidth };

std::optional<double> figure_of(const Outcome& outcome, Metric metric);

/// What a healthy pair does between two rails: the better quartile, which holds while most pairs include a bad host.
class Typical {
 public:
  Typical(const std::vector<Outcome>& outcomes, Metric metric);

  std::optional<double> between(unsigned rail, unsigned other_rail) const;
  /// 1 for a typical pair, and 2 for one that takes twice as long.
  std::optional<double> badness(const Outcome& outcome) const;

 private:
  Metric metric_;
  std::map<std::pair<unsigned, unsigned>, double> by_rails_;
};

/// The pairs that are beyond the tolerance in either metric.
std::vector<Pair> slow_pairs(const std::vector<Outcome>& outcomes, const Tolerance& tolerance);

/// What two measurements of a pair show together. A disturbance only ever slows, but a failure always counts.
Outcome combine(const Outcome& first, Outcome second);

struct Verdict {
  std::vector<Finding> findings;  // hosts and adapters, then the pairs that none explains
  std::vector<End> untested;      // active, but left without a partner
  bool is_complete = true;        // whether every rank took part to the end, with all its adapters
};

Verdict judge(const Job& job, const Tolerance& tolerance);

/// "2.41 us" and "24.6 GB/s", to three digits.
std::string describe_figure(double figure, Metric metric);

}  // namespace fabric_inspect::rtt
