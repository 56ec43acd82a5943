#include "traffic/congestion.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"

namespace fabric_inspect::checks {
namespace {

/// Congestion comes and goes, so only the latest interval counts.
traffic::PortLoad load_between_readings(const CheckContext& context, PortRef at) {
  if (!context.has_earlier_counters(at)) return {};
  // With most ports of the next switch unread, any that waits would seem a root, or blame the wrong one.
  if (context.question.is_of_one_shard && context.fabric.node(*context.fabric.port(at).peer).is_switch()) return {};
  const Observation& last = *context.earlier.back();
  const std::optional<PortRef> there = same_port_in(last.fabric, context.fabric, at);
  const auto before = there && last.counters_read_at(*there) ? last.counters(*there) : context.earlier_counters(at);
  return traffic::port_load(context.fabric.node(at), context.fabric.port(at).link, *before, *context.counters(at));
}

std::string describe_pressure(const CheckContext& context, const traffic::CongestionTree& tree) {
  const traffic::PortLoad load = load_between_readings(context, tree.root);
  std::vector<std::string> facts;
  if (const auto busy = traffic::utilisation(load.tx_bytes_per_second, context.fabric.port(tree.root).link)) {
    facts.push_back(fmt::format("it sends at {:.0f}% of its rate", *busy * 100));
  }
  if (tree.kind != traffic::Bottleneck::full_link) {
    facts.push_back(load.stalled_share ? fmt::format("it waits {:.0f}% of the time", *load.stalled_share * 100)
                                       : "its PortXmitWait rises fast");
  }
  if (!tree.victims.empty()) {
    facts.push_back(counted(tree.victims.size(), "port upstream waits", "ports upstream wait") + " because of it");
  }
  return join(facts, "; ");
}

}  // namespace

std::optional<Skipped> roots_between_switches_left_out(const CheckContext& context) {
  if (!context.question.is_of_one_shard) return std::nullopt;
  return Skipped{SkipCause::part_of_fabric, "a shard finds only hosts that take data too slowly"};
}

Faults check_congestion(const CheckContext& context) {
  constexpr double kHarmfulStall = 0.25;
  const auto was_asked = [&](PortRef at) {
    return context.now.counters_read_at(at) || context.now.counters_missing(at);
  };
  Faults faults;
  for (const traffic::CongestionTree& tree : traffic::find_congestion(
           context.fabric, [&](PortRef at) { return load_between_readings(context, at); }, was_asked)) {
    // A full link is a fabric at work. A receiver that holds up the fabric behind it is a fault.
    const bool is_full = tree.kind == traffic::Bottleneck::full_link;
    const bool is_receiver = tree.kind == traffic::Bottleneck::slow_receiver;
    // Bursts make senders wait for no cause that one second's totals show.
    const bool spreads = !is_full && context.fabric.node(tree.root).is_switch() && !tree.victims.empty();
    Fault& fault = faults.emplace_back(Fault{
        .severity = (is_receiver || spreads) && tree.worst_stall >= kHarmfulStall ? Severity::warning : Severity::note,
        .at = tree.root,
        .summary = fmt::format("{} is the root of congestion{}", context.ends(tree.root),
                               is_full       ? ": the link is full"
                               : is_receiver ? ": the host takes data too slowly"
                                             : ""),
        .evidence = describe_pressure(context, tree),
        .remedy = is_receiver ? "run 'ibdoctor host' there, and look at its PCIe link and its load"
                              : "see whose traffic it is with ibtop",
        .kind = {is_full ? "full links hold up others" : "ports are roots of congestion"},
        .concerns = tree.victims});
    fault.concerns.push_back(tree.root);
    if (tree.kind == traffic::Bottleneck::beyond_selection) {
      fault.summary = fmt::format("{} {}", context.ends(tree.root), traffic::kWaitsBeyondSelection);
      fault.remedy = traffic::kWidenSelection;
      fault.kind = {"ports wait for others beyond the chosen hosts' links"};
    }
  }
  return faults;
}

}  // namespace fabric_inspect::checks
