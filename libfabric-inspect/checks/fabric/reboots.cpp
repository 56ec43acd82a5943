#include "checks/fabric/reboots.hpp"

#include <algorithm>

namespace fabric_inspect::checks {

namespace {

constexpr std::size_t kFewestWitnesses = 8;

/// What three in four do not exceed.
std::uint64_t upper_quartile(std::vector<std::uint64_t> values) {
  const auto place = values.begin() + std::ssize(values) * 3 / 4;
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

RebootCounts::RebootCounts(const CheckContext& context) : context_(context) {
  std::vector<std::uint64_t> counts, symbol_errors;
  std::map<NodeIndex, std::vector<std::uint64_t>> by_switch;
  for (const Link cable : context.cables) {
    for (const auto& [end, far] : {std::pair(cable.a, cable.b), std::pair(cable.b, cable.a)}) {
      if (excess_link_downs(end) > 0 && context.fabric.node(far).is_switch())
        by_switch[far.node].push_back(excess_link_downs(end));
    }
    const std::uint64_t count = excess_link_downs(cable.a);
    if (count == 0 || context.fabric.node(cable.b).is_switch()) continue;
    counts.push_back(count);
    symbol_errors.push_back(context.counters(cable.a)->values[Counter::symbol_errors].value_or(0));
  }
  for (auto& [index, excesses] : by_switch) {
    // Its hosts may have rebooted since, and forgotten it.
    const auto to_switches = std::ranges::count_if(context.fabric.nodes[index].ports, [&](const Port& port) {
      return port.peer && context.fabric.node(*port.peer).is_switch() && context.has_counters(*port.peer);
    });
    std::ranges::sort(excesses);
    // A shard may have no second link of the switch to ask.
    const bool has_witnesses = excesses.size() > 1 || context.question.is_of_one_shard;
    if (has_witnesses && 2 * std::ssize(excesses) > to_switches)
      switch_reboots_[index] = excesses[(excesses.size() - 1) / 2];
  }
  if (counts.size() < kFewestWitnesses) return;
  usual_reboots_ = upper_quartile(std::move(counts));
  usual_symbol_errors_ = upper_quartile(std::move(symbol_errors));
}

std::uint64_t RebootCounts::link_downs(PortRef port) const {
  return context_.has_errors(port) ? context_.counters(port)->values[Counter::link_downed].value_or(0) : 0;
}

std::uint64_t RebootCounts::excess_link_downs(PortRef port) const {
  const std::optional<PortRef> peer = link_downs(port) > 0 ? context_.fabric.port(port).peer : std::nullopt;
  return peer ? link_downs(port) - std::min(link_downs(port), link_downs(*peer)) : 0;
}

std::uint64_t RebootCounts::most_reboots() const { return std::max(kPlausibleReboots, 2 * usual_reboots_); }

std::uint64_t RebootCounts::reboots_seen_at(PortRef port) const {
  const std::uint64_t excess = std::min(excess_link_downs(port), most_reboots());
  if (excess == 0 || !context_.fabric.node(*context_.fabric.port(port).peer).is_switch()) return excess;
  const auto known = switch_reboots_.find(context_.fabric.port(port).peer->node);
  return known == switch_reboots_.end() ? 0 : std::min(excess, known->second);
}

std::uint64_t RebootCounts::beyond(std::uint64_t reboots, const Count& count) const {
  reboots = std::min<std::uint64_t>(reboots, UINT32_MAX);
  std::uint64_t explained = reboots * (std::ranges::count(kFlapCounters, count.counter) > 0 ? 1 : kErrorsInAReboot);
  // One link-down can saturate the symbol errors. Whether it does here, the other hosts' ports show.
  if (count.counter == Counter::symbol_errors && reboots > 0) {
    const std::optional<PortRef> peer = context_.fabric.port(count.at).peer;
    const bool has_witnesses = usual_symbol_errors_ && !(peer && context_.fabric.node(*peer).is_switch());
    explained = has_witnesses ? std::max(10 * *usual_symbol_errors_, kErrorsInAReboot) : count.value;
  }
  return count.value - std::min(count.value, explained);
}

std::uint64_t RebootCounts::unexplained(const Tally& totals) const {
  std::uint64_t largest = 0;
  for (const Count& count : totals.counts) largest = std::max(largest, beyond(reboots_seen_at(count.at), count));
  return largest;
}

std::uint64_t RebootCounts::unexplained_at_down_port(PortRef port, const Tally& totals) const {
  const std::uint64_t reboots = std::min(link_downs(port), most_reboots());
  std::uint64_t largest = 0;
  for (const Count& count : totals.counts) largest = std::max(largest, beyond(reboots, count));
  return largest;
}

}  // namespace fabric_inspect::checks
