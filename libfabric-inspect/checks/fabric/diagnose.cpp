#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "checks/fabric/cages.hpp"
#include "checks/fabric/check_context.hpp"
#include "checks/fabric/fabric_checks.hpp"
#include "checks/fabric/physical/physical_checks.hpp"
#include "checks/fabric/unseen.hpp"
#include "model/naming.hpp"
#include "topology/unnamed.hpp"

namespace fabric_inspect::checks {
namespace {

void add_evidence(Fault& fault, std::string_view more) {
  fault.evidence.append(fault.evidence.empty() ? "" : "; ").append(more);
}

/// Unmanaged switches all have the name of their model, so that only the GUID and the place find one in the aisle.
class NamelessSwitches {
 public:
  explicit NamelessSwitches(const CheckContext& context) : context_(context) {
    for (const Node& node : context.fabric.nodes) {
      if (node.is_switch()) ++uses_[node.label()];
    }
  }

  void identify(const Place& place, Fault& fault) {
    const std::optional<NodeIndex> index = place.node ? context_.fabric.find(*place.node) : std::nullopt;
    if (!index || fault.check == Check::duplicate_description) return;
    const Node& node = context_.fabric.nodes[*index];
    if (!node.is_switch() || (has_own_name(node) && uses_[node.label()] == 1)) return;
    std::string& text = descriptions_[*index];
    if (text.empty())
      text = fmt::format("the switch {} is {}", to_string(node.id),
                         topology::describe_switch_place(context_.fabric, context_.tiers, *index));
    if (fault.evidence.find(text) == std::string::npos) add_evidence(fault, text);
  }

 private:
  const CheckContext& context_;
  std::unordered_map<std::string, unsigned> uses_;
  std::map<NodeIndex, std::string> descriptions_;
};

/// A fault of a whole node gets the rack of its first cable.
void add_plan_entry(const CheckContext& context, Fault& fault) {
  if (context.plan == nullptr || !fault.place.node || !fault.plan.text.empty()) return;
  const auto row = context.plan_check.rows.lower_bound({*fault.place.node, fault.place.port.value_or(0)});
  if (row == context.plan_check.rows.end() || row->first.node != *fault.place.node) return;
  const diff::PlanEntry entry = context.plan->entry(row->second);
  fault.plan = row->first.port == fault.place.port ? entry : diff::PlanEntry{.rack = entry.rack};
}

void name_places(const CheckContext& context, Fault& fault) {
  if (!fault.at) return;
  if (fault.place.name.empty()) fault.place = place_of(context.fabric, *fault.at);
  if (const auto peer = context.far_end(*fault.at)) {
    fault.peer = place_of(context.fabric, *peer);
  } else if (const auto last = context.last_peer(*fault.at)) {
    fault.peer = place_of(context.lost, *last);
  }
}

/// Weighs a fault by what it means to the chosen hosts. False where it means nothing.
bool weigh_for_scope(const CheckContext& context, Fault& fault) {
  const Relevance relevance = relevance_of(fault, context.scope);
  if (relevance == Relevance::possible && fault.severity != Severity::note) {
    fault.severity = Severity::warning;
    add_evidence(fault, context.scope.knows_routes()
                            ? "not on the hosts' static routes, but adaptive routing may use it"
                            : "on a shortest path between the hosts, whose routes are unknown");
  }
  return relevance != Relevance::none;
}

/// Of the faults at one cable, keeps the worst, and of equals the first. The others become its evidence.
void join_faults_of_one_cable(const CheckContext& context, Faults& faults) {
  std::map<PortRef, std::vector<Fault*>> by_cable;
  for (Fault& fault : faults) {
    if (!fault.at || fault.at->port == 0) continue;
    if (!fabric_checks()[static_cast<std::size_t>(fault.check)].blames_cables) continue;
    by_cable[std::min(*fault.at, context.far_end(*fault.at).value_or(*fault.at))].push_back(&fault);
  }
  std::set<const Fault*> joined;
  for (const auto& [cable, sharing] : by_cable) {
    Fault* worst = *std::ranges::max_element(sharing, {}, &Fault::severity);
    for (const Fault* other : sharing) {
      if (!worst->peer && other->at == worst->at) worst->peer = other->peer;
    }
    // That a link is slow by design does not explain its other notes.
    if (worst->severity == Severity::note && worst->check == Check::link_degraded) continue;
    for (Fault* other : sharing) {
      if (other == worst) continue;
      add_evidence(
          *worst, fmt::format("also {}: {}", word(other->check), other->place.node ? other->evidence : other->summary));
      worst->also.push_back(other->check);
      joined.insert(other);
    }
  }
  Faults kept;
  for (Fault& fault : faults) {
    if (!joined.contains(&fault)) kept.push_back(std::move(fault));
  }
  faults = std::move(kept);
}

}  // namespace

Relevance relevance_of(const Fault& fault, const Scope& scope) {
  if (fault.concerns_everyone || (!fault.at && fault.concerns.empty())) return Relevance::certain;
  Relevance relevance = fault.concerns.empty() ? scope.relevance(*fault.at) : Relevance::none;
  for (const PortRef place : fault.concerns) relevance = std::max(relevance, scope.relevance(place));
  return relevance;
}

Diagnosis diagnose(const Fabric& fabric, const Fabric* earlier, const FabricQuestion& question) {
  const Observation now(fabric);
  if (earlier == nullptr) return diagnose({now, {}, topology::LastPeers()}, question);
  const Observation before(*earlier);
  return diagnose({now, {&before}, topology::LastPeers().after(*earlier, fabric)}, question);
}

Diagnosis diagnose(const Evidence& evidence, const FabricQuestion& question) {
  const CheckContext context(evidence, question);
  Diagnosis diagnosis{.unseen = describe_unseen(context), .watched = context.watched};
  Faults faults;
  for (const FabricCheck& check : fabric_checks()) {
    // Few sites have a plan, and the others do not miss it.
    if (check.check == Check::plan_mismatch && !question.plan &&
        std::ranges::count(question.rules.only, check.check) == 0)
      continue;
    const bool is_admitted = question.rules.admit(check.check, lack_of(check, context), diagnosis);
    const bool has_totals = !is_admitted && check.rises == FabricCheck::Rises::also_judges &&
                            diagnosis.skipped.back().cause == SkipCause::no_second_reading;
    if (!is_admitted && !has_totals) continue;
    if (has_totals) diagnosis.checks_run.push_back(check.check);
    if (const auto limit = check.limit != nullptr ? check.limit(context) : std::nullopt)
      diagnosis.skipped.push_back({limit->cause, limit->detail, check.check});
    for (Fault& fault : check.run(context)) {
      if (!weigh_for_scope(context, fault)) continue;
      fault.check = check.check;
      name_places(context, fault);
      faults.push_back(std::move(fault));
    }
  }
  if (diagnosis.checks_run.empty()) diagnosis.record_that_no_check_ran();
  question.rules.ignore.apply(faults, diagnosis);
  // The other lines may be meant for the rest of the fabric.
  if (context.is_excerpt || !question.selector.hosts.empty() || question.selector.rail)
    diagnosis.unused_ignore_lines.clear();
  join_faults_of_one_cable(context, faults);
  join_faults_of_one_cage(context, faults);
  NamelessSwitches nameless(context);
  for (Fault& fault : faults) {
    add_physical_evidence(context, fault);
    nameless.identify(fault.place, fault);
    if (fault.peer) nameless.identify(*fault.peer, fault);
    add_plan_entry(context, fault);
  }
  diagnosis.findings = gather_findings(std::move(faults));
  diagnosis.conclude(Verdict::fabric);
  return diagnosis;
}

}  // namespace fabric_inspect::checks
