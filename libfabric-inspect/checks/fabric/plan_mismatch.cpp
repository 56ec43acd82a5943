// What differs from the site's cabling plan.
#include <fmt/format.h>

#include <set>
#include <variant>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "diff/plan/cabling_plan.hpp"

namespace fabric_inspect::checks {

namespace {

Fault fault_of_change(const CheckContext& context, const diff::Change& change) {
  using enum diff::ChangeKind;
  const std::string title = diff::title_of(change.kind);
  Fault fault{.severity = change.kind == cable_extra || change.kind == renamed || change.kind == not_seen
                              ? Severity::note
                              : Severity::warning,
              .summary = fmt::format("{}: {}", title, change.summary),
              .evidence = "against " + printable(context.plan->name),
              .remedy = std::string(diff::remedy_for(change.kind)),
              .kind = {fmt::format("places differ from the plan ({})", title)}};
  const auto node = change.subject.id ? context.fabric.find(*change.subject.id) : std::nullopt;
  const PortNumber port = change.subject.port.value_or(0);
  if (node) fault.at = PortRef{*node, context.fabric.nodes[*node].find_port(port) != nullptr ? port : PortNumber{0}};
  if (!node) fault.place = {.port = change.subject.port, .name = change.subject.name};
  if (const auto* planned = std::get_if<diff::Spot>(&change.before);
      planned != nullptr && change.kind == cable_missing) {
    const auto far = planned->id ? context.fabric.find_port({*planned->id, planned->port.value_or(0)}) : std::nullopt;
    fault.peer = far ? place_of(context.fabric, *far)
                     : Place{.port = planned->port, .name = planned->name, .brief = planned->name};
  }
  if (!change.planned.empty()) fault.plan = context.plan->entry(change.planned.front());
  return fault;
}

}  // namespace

std::optional<Skipped> unless_there_is_a_plan(const CheckContext& context) {
  if (!context.plan) return Skipped{SkipCause::no_plan, "only with --plan"};
  if (context.is_excerpt) return Skipped{SkipCause::part_of_fabric, std::string(kOnlyAPart)};
  return std::nullopt;
}

Faults check_plan_mismatch(const CheckContext& context) {
  const std::vector<diff::Change>& changes = context.plan_check.work;
  const std::vector<std::string> absent_nodes = diff::absent_nodes_of(changes);
  // A switch that an earlier run still saw is link-down's, which also knows what was cut off with it.
  std::set<std::string_view> known_as_lost;
  for (std::size_t i = 0; i < changes.size() && context.rules.chooses(Check::link_down); ++i) {
    const diff::Spot& spot = changes[i].subject;
    const LostPart* part = spot.id && spot.port ? context.lost_switches.behind({*spot.id, *spot.port}) : nullptr;
    if (part != nullptr && part->is_cut_off && !absent_nodes[i].empty()) known_as_lost.insert(absent_nodes[i]);
  }
  Faults faults;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (known_as_lost.contains(absent_nodes[i])) continue;
    Fault fault = fault_of_change(context, changes[i]);
    // Where neither end was found, a job's own hosts are named by host-missing.
    if (!fault.at && context.scope.is_job()) continue;
    if (!absent_nodes[i].empty()) {
      fault.severity = Severity::error;
      fault.remedy = "see whether it has power, and the name that the plan gives it";
      fault.kind = {.many = absent_nodes[i] + " is in the plan, and not on the fabric",
                    .has_one_cause = true,
                    .is_headline = true};
    }
    faults.push_back(std::move(fault));
  }
  return faults;
}

}  // namespace fabric_inspect::checks
