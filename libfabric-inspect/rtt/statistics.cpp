#include "rtt/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace fabric_inspect::rtt {
namespace {

/// Bins that grow by one ratio, from where the histogram ends so far up to `last`.
void add_bins(std::vector<Bin>& histogram, std::span<const Duration> sorted, Duration last, int bins) {
  const auto next_start = [&] { return histogram.empty() ? sorted.front() : histogram.back().to + Duration(1); };
  const double first = std::max(1.0, static_cast<double>(next_start().count()));
  const double span = static_cast<double>(last.count()) / first;
  for (int bin = 1; bin <= bins; ++bin) {
    const Duration from = next_start();
    const Duration to = bin == bins ? last : Duration(std::llround(first * std::pow(span, 1.0 * bin / bins)));
    if (to < from || to > last) continue;
    const auto count = std::ranges::upper_bound(sorted, to) - std::ranges::lower_bound(sorted, from);
    histogram.push_back({from, to, static_cast<std::uint64_t>(count)});
  }
}

}  // namespace

Distribution distribution_of(std::span<Duration> times) {
  std::ranges::sort(times);
  const auto at_permille = [&](std::size_t permille) { return times[(times.size() * permille + 999) / 1000 - 1]; };
  Distribution result{.count = times.size(),
                      .min = times.front(),
                      .median = at_permille(500),
                      .p99 = at_permille(990),
                      .p999 = at_permille(999),
                      .max = times.back()};
  // On one scale, a single interrupt would squeeze all ordinary round trips into the first bin.
  add_bins(result.histogram, times, result.p99, 7);
  add_bins(result.histogram, times, result.max, 2);
  return result;
}

}  // namespace fabric_inspect::rtt
