#include "diff/plan/cabling_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <variant>

#include "base/text.hpp"
#include "diff/plan/plan_binding.hpp"
#include "diff/plan/plan_labels.hpp"
#include "diff/plan/plan_switches.hpp"
#include "diff/recabling.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::diff {
namespace {

class PlanChecker {
 public:
  PlanChecker(const CablingPlan& plan, const Fabric& fabric)
      : plan_(plan), fabric_(fabric), tiers_(topology::infer_tiers(fabric)), bound_(bind_plan(plan, fabric, tiers_)) {}

  std::vector<Change> check() {
    const std::vector<topology::Cable> cables = topology::cables_of(fabric_, tiers_);
    const Recabling recabling = explain_recabling(bound_.cables, cables, [&](NodeIndex node) { return exists(node); });
    for (const CableFate& fate : recabling.kept) check_rate(fate);
    for (const CableFate& fate : recabling.moved) {
      if (!report_if_nameless(fate.from)) report_move(fate);
    }
    for (const auto& [one, other] : recabling.swapped) report_swap(one, other);
    has_nameless_cables_ =
        std::ranges::any_of(recabling.added, [&](std::size_t index) { return is_nameless(cables[index]); });
    for (const std::size_t index : recabling.removed) {
      if (!report_if_nameless(index)) report_missing(index);
    }
    for (const std::size_t index : recabling.added) report_extra(cables[index]);
    return std::move(changes_);
  }

  std::map<PortKey, std::size_t> rows() const {
    std::map<PortKey, std::size_t> by_port;
    for (std::size_t i = 0; i < bound_.cables.size(); ++i) {
      for (const PortRef end : {bound_.cables[i].lower, bound_.cables[i].upper}) {
        if (exists(end.node)) by_port.emplace(fabric_.key(end), bound_.rows[i]);
      }
    }
    return by_port;
  }

 private:
  bool exists(NodeIndex node) const { return node < fabric_.nodes.size(); }
  const BoundPlan::Stranger& stranger(PortRef end) const { return bound_.strangers[end.node - fabric_.nodes.size()]; }
  Spot spot(PortRef end) const {
    return exists(end.node) ? spot_of(fabric_, end) : Spot{{}, stranger(end).name, end.port};
  }
  std::string label(PortRef end) const { return to_string(spot(end)); }

  std::optional<PortRef> peer_of(PortRef end) const {
    const Port* port = exists(end.node) ? fabric_.node(end).find_port(end.port) : nullptr;
    return port != nullptr ? port->peer : std::nullopt;
  }

  bool is_nameless(topology::Cable cable) const {
    return !has_own_name(fabric_.node(cable.lower)) && !has_own_name(fabric_.node(cable.upper));
  }

  void check_rate(const CableFate& fate) {
    const std::size_t row = bound_.rows[fate.from];
    const std::optional<PlannedRate>& planned = plan_.cables[row].rate;
    const ReportedRate rate = fabric_.reported_rate(fate.after.lower);
    if (!planned || (rate.whole() && data_bytes_per_second(*rate.whole()) >= planned->least_bytes_per_second)) return;
    changes_.push_back({.kind = rate.whole() ? ChangeKind::cable_slow : ChangeKind::not_seen,
                        .subject = spot(fate.after.lower),
                        .before = planned->text,
                        .after = to_string(rate),
                        .summary = fmt::format("{} to {} runs at {}, planned {}", label(fate.after.lower),
                                               label(fate.after.upper), to_string(rate), planned->text),
                        .related = {spot(fate.after.upper)},
                        .planned = {row}});
  }

  Change misplaced(ChangeKind kind, const CableFate& fate) const {
    const bool both_ends = fate.before.lower != fate.after.lower;
    return {.kind = kind,
            .subject = spot(fate.after.lower),
            .before = spot(fate.before.upper),
            .after = spot(fate.after.upper),
            .summary = fmt::format(
                "the cable from {} is in {}, and belongs {} {}", label(fate.after.lower), label(fate.after.upper),
                both_ends ? "between " + label(fate.before.lower) + " and" : "in", label(fate.before.upper)),
            .planned = {bound_.rows[fate.from]}};
  }

  void report_move(const CableFate& fate) {
    changes_.push_back(misplaced(ChangeKind::wrong_port, fate));
    changes_.back().summary += why_absent(fate.before.upper);
    check_rate(fate);
  }

  void report_swap(const CableFate& one, const CableFate& other) {
    Change change = misplaced(ChangeKind::cables_swapped, one);
    change.summary = fmt::format("exchange the plugs in {} (from {}) and {} (from {})", label(one.after.upper),
                                 label(one.after.lower), label(other.after.upper), label(other.after.lower));
    change.related = {spot(other.after.lower)};
    change.planned.push_back(bound_.rows[other.from]);
    changes_.push_back(std::move(change));
    check_rate(one);
    check_rate(other);
  }

  /// A node that has no name yet, in the very place of one that was not found, may well be that one.
  bool report_if_nameless(std::size_t index) {
    const auto [lower, upper] = bound_.cables[index];
    const PortRef known = exists(lower.node) ? lower : upper;
    const PortRef sought = exists(lower.node) ? upper : lower;
    const std::optional<PortRef> found = peer_of(known);
    if (!exists(known.node)) return report_if_among_nameless(index);
    if (exists(sought.node) || !found || has_own_name(fabric_.node(*found))) return false;
    const Node& node = fabric_.node(*found);
    accounted_for_.insert({known, *found});
    changes_.push_back(
        {.kind = ChangeKind::not_seen,
         .subject = spot(known),
         .before = spot(sought),
         .after = spot(*found),
         .summary = fmt::format("{} should lead to {}; it leads to port {} of {}, which has no name of its own",
                                label(known), label(sought), found->port, to_string(node.id)),
         .planned = {bound_.rows[index]}});
    return true;
  }

  /// A cable of which neither end was found may be any of those between nodes without names.
  bool report_if_among_nameless(std::size_t index) {
    const auto [lower, upper] = bound_.cables[index];
    if (!has_nameless_cables_ || stranger(lower).namesakes + stranger(upper).namesakes > 0) return false;
    nameless_cables_may_be_planned_ = true;
    changes_.push_back({.kind = ChangeKind::not_seen,
                        .subject = spot(lower),
                        .before = spot(upper),
                        .summary = fmt::format("{} to {}; it may be a cable between nodes that have no names",
                                               label(lower), label(upper)),
                        .planned = {bound_.rows[index]}});
    return true;
  }

  /// A slip in a name looks like a missing cable and an extra one, unless they are told together.
  std::string what_is_in(PortRef end) const {
    const std::optional<PortRef> peer = peer_of(end);
    return peer ? fmt::format("; {} leads to {}", label(end), label(*peer)) : "";
  }

  std::string why_absent(PortRef end) const {
    if (!exists(end.node)) {
      const auto& [name, namesakes] = stranger(end);
      if (namesakes == 0) return fmt::format("; {} was not found", name);
      return fmt::format("; {} that name, cabled elsewhere", counted(namesakes, "node has", "nodes have"));
    }
    const Node& node = fabric_.node(end);
    if (!node.port_count || end.port <= *node.port_count) return "";
    return fmt::format("; {} has only {}", node.label(), counted(*node.port_count, "port"));
  }

  void report_missing(std::size_t index) {
    const auto [lower, upper] = bound_.cables[index];
    const auto may_hide_it = [&](PortRef end) { return !exists(end.node) || is_blind(fabric_.node(end), end.port); };
    const auto is_switch = [&](PortRef end) { return exists(end.node) && fabric_.node(end).is_switch(); };
    const bool is_hidden =
        may_hide_it(lower) && may_hide_it(upper) && (!fabric_.gaps.empty() || is_switch(lower) || is_switch(upper));
    // A script needs a GUID, which only an end that was found has.
    const bool from_lower = exists(lower.node) || !exists(upper.node);
    const std::string why =
        is_hidden ? "; behind a gap" : why_absent(lower) + why_absent(upper) + what_is_in(lower) + what_is_in(upper);
    changes_.push_back({.kind = is_hidden ? ChangeKind::not_seen : ChangeKind::cable_missing,
                        .subject = spot(from_lower ? lower : upper),
                        .before = spot(from_lower ? upper : lower),
                        .summary = fmt::format("{} to {}{}", label(lower), label(upper), why),
                        .planned = {bound_.rows[index]}});
  }

  void report_extra(topology::Cable cable) {
    if (accounted_for_.contains(cable.lower) || (nameless_cables_may_be_planned_ && is_nameless(cable))) return;
    changes_.push_back({.kind = ChangeKind::cable_extra,
                        .subject = spot(cable.lower),
                        .after = spot(cable.upper),
                        .summary = fmt::format("{} to {} is not in the plan", label(cable.lower), label(cable.upper))});
  }

  const CablingPlan& plan_;
  const Fabric& fabric_;
  topology::Tiers tiers_;
  BoundPlan bound_;
  std::set<PortRef> accounted_for_;
  bool has_nameless_cables_ = false;
  bool nameless_cables_may_be_planned_ = false;
  std::vector<Change> changes_;
};

Change misnamed_switch(const Node& node, const std::string& planned_name) {
  return {.kind = ChangeKind::renamed,
          .subject = spot_of(node),
          .before = planned_name,
          .after = node.label(),
          .summary = fmt::format("the switch in the place of '{}' is called '{}' ({})", planned_name, node.label(),
                                 to_string(node.id))};
}

}  // namespace

PlanEntry CablingPlan::entry(std::size_t row) const {
  PlanEntry entry;
  std::vector<std::string> notes;
  for (const PlanNote& note : cables[row].notes) {
    const std::string& heading = headings[note.heading];
    const auto says = [&](std::string_view word) { return contains_ignoring_case(heading, word); };
    if (entry.rack.empty() && (says("rack") || says("cabinet"))) entry.rack = note.text;
    if (entry.label.empty() && !says("rack") && (says("label") || (says("cable") && (says("id") || says("name")))))
      entry.label = note.text;
    notes.push_back(heading + " " + note.text);
  }
  entry.text = fmt::format("line {}{}{}", cables[row].line, notes.empty() ? "" : ": ", join(notes));
  return entry;
}

void name_switches(const CablingPlan& plan, Fabric& fabric) {
  for (auto& [index, planned_name] : recognise_switches(with_port_numbers(plan, fabric), fabric)) {
    if (!has_own_name(fabric.nodes[index])) fabric.nodes[index].mapped_name.edit() = std::move(planned_name);
  }
}

std::vector<std::string> absent_nodes_of(std::span<const Change> changes) {
  const auto absent_ends = [](const Change& change) {
    std::vector<std::string> names;
    if (change.kind != ChangeKind::cable_missing) return names;
    for (const Spot* end : {&change.subject, std::get_if<Spot>(&change.before)}) {
      if (end != nullptr && !end->id) names.push_back(end->name);
    }
    return names;
  };
  std::map<std::string, std::size_t> cables;
  for (const Change& change : changes) {
    for (const std::string& name : absent_ends(change)) ++cables[name];
  }
  std::vector<std::string> nodes;
  for (const Change& change : changes) {
    const std::vector<std::string> names = absent_ends(change);
    const auto most = std::ranges::max_element(names, {}, [&](const std::string& name) { return cables[name]; });
    nodes.push_back(most != names.end() && cables[*most] > 1 ? *most : "");
  }
  return nodes;
}

PlanCheck check_plan(const CablingPlan& plan, Fabric fabric) {
  const CablingPlan numbered = with_port_numbers(plan, fabric);
  PlanCheck check;
  for (auto& [index, planned_name] : recognise_switches(numbered, fabric)) {
    Node& node = fabric.nodes[index];
    if (has_own_name(node)) {
      check.work.push_back(misnamed_switch(node, planned_name));
    } else {
      ++check.nameless_switches;
    }
    node.mapped_name.edit() = std::move(planned_name);
  }
  PlanChecker checker(numbered, fabric);
  std::ranges::move(checker.check(), std::back_inserter(check.work));
  check.rows = checker.rows();
  sort_changes(check.work);
  return check;
}

std::optional<std::string> describe_shared_switch_names(const CablingPlan& plan, const Fabric& fabric) {
  std::map<std::string, std::size_t> switches;
  for (const Node& node : fabric.nodes) {
    if (node.is_switch()) ++switches[lower_case(node.label())];
  }
  std::erase_if(switches, [](const auto& entry) { return entry.second == 1; });
  if (switches.empty()) return std::nullopt;
  for (const PlannedCable& cable : plan.cables) {
    for (const PlannedEnd& end : cable.ends) {
      const auto shared = switches.find(lower_case(end.name));
      if (shared == switches.end()) continue;
      return fmt::format("{} switches are called '{}', so a cable in the wrong one of them passes",
                         with_commas(shared->second), end.name);
    }
  }
  return std::nullopt;
}

}  // namespace fabric_inspect::diff
