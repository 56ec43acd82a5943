#include <fmt/format.h>

#include "base/parallel.hpp"
#include "diff/diff_parts.hpp"
#include "diff/recabling.hpp"

namespace fabric_inspect::diff {
namespace {

std::vector<topology::Cable> cables_by_identity(const MatchedSide& side) {
  std::vector<topology::Cable> cables = topology::cables_of(side.fabric, topology::infer_tiers(side.fabric));
  for (topology::Cable& cable : cables) cable = {side.identify(cable.lower), side.identify(cable.upper)};
  return cables;
}

Spot spot_on(const MatchedSide& side, PortRef by_identity) { return spot_of(side.fabric, *side.locate(by_identity)); }

ReportedRate rate_on(const MatchedSide& side, topology::Cable cable) {
  return side.fabric.reported_rate(*side.locate(cable.lower));
}

std::optional<ChangeKind> rate_change(ReportedRate before, ReportedRate after) {
  const auto is_less = [](const auto& a, const auto& b) { return a && b && *a < *b; };
  if (is_less(after.width, before.width)) return ChangeKind::link_narrower;
  if (is_less(after.speed, before.speed)) return ChangeKind::link_slower;
  if (is_less(before.width, after.width)) return ChangeKind::link_wider;
  if (is_less(before.speed, after.speed)) return ChangeKind::link_faster;
  return std::nullopt;
}

void compare_rates(const NodeMatch& match, const CableFate& fate, std::vector<Change>& changes) {
  const ReportedRate before = rate_on(match.before, fate.before);
  const ReportedRate after = rate_on(match.after, fate.after);
  const auto kind = rate_change(before, after);
  if (!kind) return;
  const Spot lower = spot_on(match.after, fate.after.lower);
  const Spot upper = spot_on(match.after, fate.after.upper);
  changes.push_back(
      {*kind,
       lower,
       to_string(before),
       to_string(after),
       fmt::format("{} to {}: {}, was {}", to_string(lower), to_string(upper), to_string(after), to_string(before)),
       {upper}});
}

Change move_of(const NodeMatch& match, const CableFate& fate) {
  const Spot held = spot_on(match.after, fate.after.lower);
  const Spot from = spot_on(match.before, fate.before.upper);
  const Spot to = spot_on(match.after, fate.after.upper);
  std::string summary = fmt::format("{}: from {} to {}", to_string(held), to_string(from), to_string(to));
  if (fate.before.lower != fate.after.lower) summary += fmt::format(", and out of port {}", fate.before.lower.port);
  return {ChangeKind::cable_moved, held, from, to, summary};
}

Change swap_of(const NodeMatch& match, const CableFate& one, const CableFate& other) {
  Change change = move_of(match, one);
  const Spot partner = spot_on(match.after, other.after.lower);
  change.kind = ChangeKind::cables_swapped;
  change.summary =
      fmt::format("{} is now at {}, and {} at {}", to_string(change.subject), to_string(std::get<Spot>(change.after)),
                  to_string(partner), to_string(spot_on(match.after, other.after.upper)));
  change.related = {partner};
  return change;
}

/// A cable that came or went with one of its nodes is part of that node's change.
void report_lone_cable(const MatchedSide& own, const MatchedSide& other, topology::Cable cable, ChangeKind kind,
                       std::vector<Change>& changes) {
  if (!other.has(cable.lower.node) || !other.has(cable.upper.node)) return;
  const auto is_hidden = [&](PortRef end) { return is_blind(other.fabric.node(*other.locate(end)), end.port); };
  const bool is_gone = kind == ChangeKind::cable_gone;
  const Spot upper = spot_on(own, cable.upper);
  Change change{.kind = kind, .subject = spot_on(own, cable.lower)};
  (is_gone ? change.before : change.after) = upper;
  change.summary = fmt::format("{} to {}", to_string(change.subject), to_string(upper));
  if (is_hidden(cable.lower) && is_hidden(cable.upper)) {
    change.kind = ChangeKind::not_seen;
    change.summary =
        fmt::format("the cable from {}; behind a gap in the {} walk", change.summary, is_gone ? "new" : "old");
  }
  changes.push_back(std::move(change));
}

}  // namespace

void diff_cabling(const NodeMatch& match, std::vector<Change>& changes) {
  std::vector<topology::Cable> before, after;
  run_side_by_side([&] { before = cables_by_identity(match.before); },
                   [&] { after = cables_by_identity(match.after); });
  const Recabling recabling =
      explain_recabling(before, after, [&](NodeIndex node) { return match.before.has(node) && match.after.has(node); });
  for (const CableFate& fate : recabling.kept) compare_rates(match, fate, changes);
  for (const CableFate& fate : recabling.moved) {
    changes.push_back(move_of(match, fate));
    compare_rates(match, fate, changes);
  }
  for (const auto& [one, other] : recabling.swapped) {
    changes.push_back(swap_of(match, one, other));
    compare_rates(match, one, changes);
    compare_rates(match, other, changes);
  }
  for (const std::size_t index : recabling.removed) {
    report_lone_cable(match.before, match.after, before[index], ChangeKind::cable_gone, changes);
  }
  for (const std::size_t index : recabling.added) {
    report_lone_cable(match.after, match.before, after[index], ChangeKind::cable_new, changes);
  }
}

}  // namespace fabric_inspect::diff
