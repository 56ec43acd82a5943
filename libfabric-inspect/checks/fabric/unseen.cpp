#include "checks/fabric/unseen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "checks/fabric/physical/physical_checks.hpp"
#include "checks/fabric/unwatched.hpp"
#include "model/naming.hpp"
#include "model/reading.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::checks {

namespace {

/// Of a reading that no node has given.
Skipped skipped_for(ReadingKind kind, const CheckContext& context) {
  const bool was_asked = context.census.lacking.has(kind);
  const SkipCause cause = from_word<SkipCause>(fmt::format("no_{}", word(kind))).value_or(SkipCause::not_read);
  const std::string_view noun = info(kind).noun;
  return context.skipped(cause, was_asked ? fmt::format("no device gave its {}", noun)
                                          : fmt::format("no {} {} read", noun, noun.ends_with('s') ? "were" : "was"));
}

/// The places whose reading is missing, by kind and cause.
class MissingReadings {
 public:
  explicit MissingReadings(const CheckContext& context) : context_(context) {}

  void add(ReadingKind kind) {
    if (!context_.census.was_asked(kind)) return;
    if (kind == ReadingKind::routes) return add_tables();
    for (const Link cable : context_.cables) {
      for (const PortRef end : {cable.a, cable.b}) {
        if (kind == ReadingKind::partitions && context_.fabric.node(end).is_switch()) continue;
        const Observation::State state =
            context_.now.state(kind, info(kind).of == ReadingInfo::Of::node ? PortRef{end.node, 0} : end);
        // Other tools' files have the physical readings of only some places.
        const bool is_left_out =
            context_.held.has(kind) && info(kind).option != kPhysicalOption && !state.has_value && !state.missing;
        if (is_left_out || state.missing) note(kind, is_left_out ? Cause::not_in_file : state.missing, end);
      }
    }
  }

  void describe(std::vector<std::string>& lines) const {
    for (const auto& [what, names] : names_) {
      lines.push_back(fmt::format("the {} of {}: {}", info(what.first).noun, list_names(names), explain(what.second)));
    }
  }

 private:
  void add_tables() {
    const std::vector<std::uint16_t> blocks = routing::blocks_in_use(context_.fabric, context_.scope.ends());
    for (NodeIndex index = 0; index < context_.fabric.nodes.size(); ++index) {
      const Node& node = context_.fabric.nodes[index];
      if (node.is_switch() && context_.scope.relevance({index, 0}) == Relevance::certain) {
        note(ReadingKind::routes, table_missing(node.routes, blocks), {index, 0});
      }
    }
  }

  std::optional<Cause> table_missing(const Reading<ForwardingTable>& table,
                                     std::span<const std::uint16_t> blocks) const {
    if (table.missing() || !context_.held.has(ReadingKind::routes)) return table.missing();
    const auto is_unread = [&](std::size_t block) { return block < table->block_count() && !table->block(block); };
    const bool is_enough =
        context_.scope.is_job() ? context_.scope.knows_routes() : table && std::ranges::none_of(blocks, is_unread);
    return is_enough ? std::nullopt : std::optional(Cause::not_in_file);
  }

  void note(ReadingKind kind, std::optional<Cause> cause, PortRef at) {
    if (!context_.now.is_lack(kind, at, cause) || !context_.scope.covers(at)) return;
    const Node& node = context_.fabric.node(at);
    names_[{kind, *cause}].push_back(
        node.host() && context_.fabric.source != Provenance::sysfs ? std::string(*node.host()) : distinct_label(node));
  }

  const CheckContext& context_;
  std::map<std::pair<ReadingKind, Cause>, std::vector<std::string>> names_;
};

void describe_unknown_rates(const CheckContext& context, std::vector<std::string>& lines) {
  if (!context.rules.chooses(Check::link_degraded) || context.fabric.source == Provenance::sysfs ||
      unless_rates_are_known(context))
    return;
  std::map<std::string, std::vector<std::string>> by_rate;
  for (const Link cable : context.cables) {
    const ReportedRate rate = context.fabric.reported_rate(cable.a);
    if (!rate.whole() && context.scope.covers(cable.a))
      by_rate[to_string(rate)].push_back(context.fabric.label(cable.a));
  }
  for (const auto& [rate, ports] : by_rate) {
    lines.push_back(fmt::format("whether the link at {} is slow: its rate reads {}, which this version does not know",
                                list_names(ports), rate));
  }
}

void describe_gaps(const CheckContext& context, std::vector<std::string>& lines) {
  const Fabric& fabric = context.fabric;
  if (context.cables.empty() && fabric.gaps.empty()) lines.emplace_back("any link: no cable leads anywhere");
  const auto hides_something = [&](const Gap& gap) { return !gap.at || context.scope.covers(*gap.at); };
  const auto first = std::ranges::find_if(fabric.gaps, hides_something);
  if (first == fabric.gaps.end()) return;
  const auto count = static_cast<std::size_t>(std::ranges::count_if(fabric.gaps, hides_something));
  lines.push_back(fmt::format("{} in the walk{}{}: {}", counted(count, "gap"), count > 1 ? ", the first" : "",
                              first->at ? " at " + fabric.label(*first->at) : "",
                              first->detail.empty() ? explain(first->cause) : first->detail));
}

}  // namespace

std::optional<Skipped> lack_of(const FabricCheck& check, const CheckContext& context) {
  if (auto lack = check.lack != nullptr ? check.lack(context) : std::nullopt) return lack;
  for (const ReadingKind kind : check.needs.list()) {
    if (!context.held.has(kind)) return skipped_for(kind, context);
  }
  if (check.rises == FabricCheck::Rises::ignores || context.watched) return std::nullopt;
  return Skipped{SkipCause::no_second_reading, "one reading of the counters shows totals, not what rises"};
}

std::vector<std::string> describe_unseen(const CheckContext& context) {
  std::vector<std::string> lines;
  if (context.is_excerpt) {
    const std::vector<std::string>& hosts = context.scope.missing_hosts();
    lines.push_back(fmt::format("{}the other nodes and ports: {}, as --hosts or --rail left it",
                                hosts.empty() ? "" : list_names(hosts) + ", and ", kOnlyAPart));
  }
  if (const auto& unmatched = context.scope.unmatched_rails()) lines.push_back(*unmatched);

  ReadingKinds needed;
  for (const FabricCheck& check : fabric_checks()) {
    if (context.rules.chooses(check.check) && check.lack != unless_hosts_are_chosen) needed.add(check.needs);
  }
  // Some models never tell their firmware, and would rule out a clean verdict for good. Its check names them.
  needed.remove(ReadingKind::firmware);
  MissingReadings missing(context);
  for (const ReadingKind kind : needed.list()) {
    if (info(kind).lack != ReadingInfo::Lack::never) missing.add(kind);
  }
  missing.describe(lines);
  std::ranges::move(describe_unwatched(context), std::back_inserter(lines));
  describe_unknown_rates(context, lines);
  std::ranges::move(describe_unproven_links(context), std::back_inserter(lines));
  describe_gaps(context, lines);
  return lines;
}

}  // namespace fabric_inspect::checks
