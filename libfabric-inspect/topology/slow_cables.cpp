#include "topology/slow_cables.hpp"

#include <map>
#include <tuple>

namespace fabric_inspect::topology {
namespace {

std::optional<LinkRate> rate_of_most(const std::map<LinkRate, std::size_t>& counts) {
  std::size_t all = 0;
  for (const auto& [rate, count] : counts) all += count;
  for (const auto& [rate, count] : counts) {
    if (2 * count > all) return rate;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::optional<LinkRate>> find_slow_cables(const Fabric& fabric, const Tiers& tiers,
                                                      const std::vector<Cable>& cables) {
  const auto sort_of = [&](Cable cable) {
    return std::tuple(tiers.of[cable.lower.node], fabric.node(cable.lower).device_id,
                      fabric.node(cable.upper).device_id);
  };
  std::map<decltype(sort_of({})), std::map<LinkRate, std::size_t>> rates;
  for (const Cable cable : cables) {
    if (const auto rate = fabric.rate({cable.lower, cable.upper})) ++rates[sort_of(cable)][*rate];
  }
  std::vector<std::optional<LinkRate>> expected;
  for (const Cable cable : cables) {
    const auto rate = fabric.rate({cable.lower, cable.upper});
    auto best = best_enabled(fabric.port(cable.lower).link, fabric.port(cable.upper).link);
    if (!best) best = rate_of_most(rates[sort_of(cable)]);
    const bool is_slow = rate && best && data_bytes_per_second(*rate) < data_bytes_per_second(*best);
    expected.push_back(is_slow ? best : std::nullopt);
  }
  return expected;
}

}  // namespace fabric_inspect::topology
