#include "checks/fabric/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/counter_evidence.hpp"
#include "checks/fabric/unwatched.hpp"
#include "model/routes.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::checks {
namespace {

constexpr const char* kOnlyAPart = "the file holds only a part of the fabric";

/// An empty list is kept only where the whole subnet had no manager.
bool may_lack_the_master(const CheckContext& context) {
  const auto& managers = context.fabric.managers;
  return context.is_excerpt && managers != std::vector<SubnetManager>{} && context.fabric.masters().empty();
}

}  // namespace

Inputs::Inputs(const CheckContext& context)
    : context_(context), blocks_(routing::blocks_in_use(context.fabric, context.scope.ends())) {
  for (NodeIndex index = 0; index < context.fabric.nodes.size(); ++index) {
    const Node& node = context.fabric.nodes[index];
    has_routes_ |= node.routes != nullptr;
    has_firmware_ |= node.firmware.has_value();
    asked_for_firmware_ |= node.firmware_missing.has_value();
    for (const Port& port : node.ports) {
      has_port_states_ |= port.link.state.has_value() && context.fabric.source != Provenance::ibnetdiscover;
      has_partitions_ |= port.partitions.has_value();
      has_counters_ |= port.counters != nullptr;
      const std::optional<Duration> between = interval(context, {index, port.number});
      if (between) watched_ = std::min(*between, watched_.value_or(*between));
    }
  }
}

std::optional<Skipped> Inputs::lack(Needs needs) const {
  const auto unless = [&](bool has, SkipCause cause, const char* detail) {
    if (context_.fabric.source == Provenance::ibnetdiscover) detail = "a dump holds only the cabling";
    return has ? std::nullopt : std::optional(Skipped{cause, detail});
  };
  switch (needs) {
    case Needs::nothing: return std::nullopt;
    case Needs::port_states: return unless(has_port_states_, SkipCause::no_port_states, "port states are unknown");
    case Needs::every_port: return unless(!context_.is_excerpt, SkipCause::part_of_fabric, kOnlyAPart);
    case Needs::counters:
    case Needs::two_readings:
      if (!has_counters_) return unless(false, SkipCause::no_counters, "no counters were read");
      return unless(watched_.has_value(), SkipCause::no_second_reading,
                    "one reading of the counters shows totals, not what rises");
    case Needs::managers:
      if (may_lack_the_master(context_)) return Skipped{SkipCause::part_of_fabric, kOnlyAPart};
      return unless(context_.fabric.managers.has_value(), SkipCause::no_managers, "subnet managers are unknown");
    case Needs::job_routes:
      if (!context_.scope.is_job()) return Skipped{SkipCause::no_hosts, "only for --hosts or a job"};
      [[fallthrough]];
    case Needs::routes: return unless(has_routes_, SkipCause::no_routes, "no forwarding tables were read");
    case Needs::partitions: return unless(has_partitions_, SkipCause::no_partitions, "no partition tables were read");
    case Needs::firmware:
      return unless(has_firmware_, SkipCause::no_firmware,
                    asked_for_firmware_ ? "no device told its firmware" : "no firmware versions were read");
  }
  return std::nullopt;
}

std::optional<Cause> Inputs::table_missing(const Node& of_switch) const {
  if (of_switch.routes_missing || !has_routes_) return of_switch.routes_missing;
  const auto is_unread = [&](std::size_t block) {
    return block < of_switch.routes->block_count() && !of_switch.routes->block(block);
  };
  const bool is_enough = context_.scope.is_job() ? context_.scope.knows_routes()
                                                 : of_switch.routes && std::ranges::none_of(blocks_, is_unread);
  return is_enough ? std::nullopt : std::optional(Cause::not_in_file);
}

std::vector<std::string> Inputs::unseen(const FabricQuestion& question) const {
  const Fabric& fabric = context_.fabric;
  const bool needs_counters = question.needs(Needs::counters) || question.needs(Needs::two_readings);
  const bool needs_partitions = question.needs(Needs::partitions);
  std::map<std::pair<std::string_view, Cause>, std::vector<std::string>> lacking;
  const auto note = [&](std::string_view what, std::optional<Cause> cause, bool is_left_out, PortRef at) {
    if (!cause && is_left_out) cause = Cause::not_in_file;
    if (!is_lack(cause) || !context_.scope.covers(at)) return;
    const Node& node = fabric.node(at);
    lacking[{what, *cause}].push_back(node.host() ? std::string(*node.host()) : node.label());
  };
  for (NodeIndex index = 0; index < fabric.nodes.size() && question.needs(Needs::routes); ++index) {
    const bool is_on_routes =
        fabric.nodes[index].is_switch() && context_.scope.relevance({index, 0}) == Relevance::certain;
    if (is_on_routes) note("forwarding table", table_missing(fabric.nodes[index]), false, {index, 0});
  }
  for (const Link cable : context_.cables) {
    for (const PortRef end : {cable.a, cable.b}) {
      const Port& port = fabric.port(end);
      if (needs_counters) note("counters", port.counters_missing, has_counters_ && !port.counters, end);
      if (!needs_partitions || fabric.node(end).is_switch()) continue;
      note("partitions", port.partitions_missing, has_partitions_ && !port.partitions, end);
    }
  }

  std::vector<std::string> unseen;
  if (context_.is_excerpt) {
    const std::vector<std::string>& hosts = context_.scope.missing_hosts();
    unseen.push_back(fmt::format("{}the other nodes and ports: {}, as --hosts or --rail left it",
                                 hosts.empty() ? "" : list_names(hosts) + ", and ", kOnlyAPart));
  }
  for (const auto& [what, names] : lacking) {
    unseen.push_back(fmt::format("the {} of {}: {}", what.first, list_names(names), explain(what.second)));
  }
  std::ranges::move(describe_unwatched(context_), std::back_inserter(unseen));
  if (context_.cables.empty() && fabric.gaps.empty()) unseen.emplace_back("any link: no cable leads anywhere");
  const auto hides_something = [&](const Gap& gap) { return !gap.at || context_.scope.covers(*gap.at); };
  if (const auto first = std::ranges::find_if(fabric.gaps, hides_something); first != fabric.gaps.end()) {
    const auto count = static_cast<std::size_t>(std::ranges::count_if(fabric.gaps, hides_something));
    unseen.push_back(fmt::format("{} in the walk{}{}: {}", counted(count, "gap"), count > 1 ? ", the first" : "",
                                 first->at ? " at " + fabric.label(*first->at) : "",
                                 first->detail.empty() ? explain(first->cause) : first->detail));
  }
  return unseen;
}

}  // namespace fabric_inspect::checks
