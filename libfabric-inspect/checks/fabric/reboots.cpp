#include "checks/fabric/reboots.hpp"

#include <algorithm>

namespace fabric_inspect::checks {

namespace {

constexpr std::size_t kFewestWitnesses = 8;
constexpr std::uint64_t kErrorsInAReboot = 100;
/// Some sites reboot after every job.
constexpr std::uint64_t kPlausibleReboots = 100;

/// What three in four do not exceed.
std::uint64_t upper_quartile(std::vector<std::uint64_t> values) {
  const auto place = values.begin() + std::ssize(values) * 3 / 4;
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

RebootCounts::RebootCounts(const CheckContext& context) : context_(context) {
  std::vector<std::uint64_t> counts, symbol_errors;
  for (const Link cable : context.cables) {
    const std::uint64_t count = reboots(cable);
    if (count == 0) continue;
    counts.push_back(count);
    symbol_errors.push_back(context.counters(cable.a)->values[Counter::symbol_errors].value_or(0));
  }
  if (counts.size() < kFewestWitnesses) return;
  usual_reboots_ = upper_quartile(std::move(counts));
  usual_symbol_errors_ = upper_quartile(std::move(symbol_errors));
}

std::uint64_t RebootCounts::link_downs(PortRef port) const {
  return context_.has_errors(port) ? context_.counters(port)->values[Counter::link_downed].value_or(0) : 0;
}

std::uint64_t RebootCounts::reboots(Link cable) const {
  if (link_downs(cable.a) == 0 || context_.role(cable.a) != LinkRole::host) return 0;
  return link_downs(cable.a) - std::min(link_downs(cable.a), link_downs(cable.b));
}

std::uint64_t RebootCounts::beyond(std::uint64_t reboots, const Count& count) const {
  reboots = std::min<std::uint64_t>(reboots, UINT32_MAX);
  std::uint64_t explained = reboots * (std::ranges::count(kFlapCounters, count.counter) > 0 ? 1 : kErrorsInAReboot);
  // One link-down can saturate the symbol errors. Whether it does here, the other hosts' ports show.
  if (count.counter == Counter::symbol_errors && reboots > 0) {
    explained = usual_symbol_errors_ ? std::max(10 * *usual_symbol_errors_, kErrorsInAReboot) : count.value;
  }
  return count.value - std::min(count.value, explained);
}

std::uint64_t RebootCounts::unexplained(Link cable, const Tally& totals) const {
  std::uint64_t largest = 0;
  for (const Count& count : totals.counts)
    largest = std::max(largest, beyond(count.at == cable.a ? reboots(cable) : 0, count));
  return largest;
}

std::uint64_t RebootCounts::unexplained_at_down_port(PortRef port, const Tally& totals) const {
  const std::uint64_t reboots = std::min(link_downs(port), std::max(kPlausibleReboots, 3 * usual_reboots_));
  std::uint64_t largest = 0;
  for (const Count& count : totals.counts) largest = std::max(largest, beyond(reboots, count));
  return largest;
}

}  // namespace fabric_inspect::checks
