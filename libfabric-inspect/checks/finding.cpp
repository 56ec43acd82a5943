#include "checks/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "checks/fabric/fabric_checks.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::checks {
namespace {

/// The worse a fault, the longer it deserves a finding of its own.
std::size_t fewest_to_join(const Fault& fault) {
  if (fault.kind.is_headline) return 1;
  if (fault.kind.has_one_cause || fault.severity == Severity::note) return 2;
  return fault.severity == Severity::warning ? 3 : 5;
}

std::string figure_range(const Faults& faults) {
  const auto [least, most] = std::ranges::minmax_element(faults, {}, [](const Fault& f) { return f.kind.figure; });
  if (least->kind.figure == most->kind.figure) return with_commas(*least->kind.figure);
  return fmt::format("{} to {}", with_commas(*least->kind.figure), with_commas(*most->kind.figure));
}

bool is_unnamed_adapter(const Place& place) { return place.host.empty() && place.brief.empty(); }

/// Hosts where there are any. An adapter without a name goes by the switch that it is cabled to.
std::string list_places(const Faults& faults) {
  std::vector<std::string> names;
  std::vector<std::string> switches_of_unnamed;
  for (const Fault& fault : faults) {
    const bool goes_by_peer = fault.peer && fault.peer->brief.empty() && !fault.place.brief.empty();
    const Place& place = goes_by_peer ? *fault.peer : fault.place;
    if (fault.peer && is_unnamed_adapter(place)) {
      switches_of_unnamed.push_back((goes_by_peer ? fault.place : *fault.peer).brief);
    } else {
      names.push_back(!place.host.empty() ? place.host : !place.brief.empty() ? place.brief : place.name);
    }
  }
  if (switches_of_unnamed.empty()) return list_names(std::move(names));
  const std::string unnamed = counted(switches_of_unnamed.size(), "unnamed adapter");
  return names.empty() ? "at " + list_names(std::move(switches_of_unnamed))
                       : fmt::format("{}, and {}", list_names(std::move(names)), unnamed);
}

std::string summarise(const Faults& faults) {
  std::string many = faults.front().kind.many;
  if (faults.front().kind.is_headline) return many;
  if (faults.front().kind.figure) many.replace(many.find("{}"), 2, figure_range(faults));
  return fmt::format("{} {}: {}", with_commas(faults.size()), many, list_places(faults));
}

}  // namespace

void add_faults(Faults& faults, Faults more, Check check) {
  for (Fault& fault : more) faults.emplace_back(std::move(fault)).check = check;
}

std::vector<std::string> Finding::hosts() const {
  std::vector<std::string> names = hosts_touched;
  for (const Fault& fault : faults) {
    if (!fault.place.host.empty()) names.push_back(fault.place.host);
    if (fault.peer && !fault.peer->host.empty()) names.push_back(fault.peer->host);
    names.insert(names.end(), fault.hosts_cut_off.begin(), fault.hosts_cut_off.end());
  }
  sort_unique(names);
  return names;
}

std::size_t Diagnosis::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
}

void Diagnosis::record_that_no_check_ran() {
  const auto was_chosen = [](const Skipped& each) { return each.cause != SkipCause::not_chosen; };
  if (std::ranges::any_of(skipped, was_chosen)) unseen.emplace_back("what the chosen checks need, so none of them ran");
}

void Diagnosis::conclude(Verdict culprit) {
  if (count(Severity::error) + count(Severity::warning) > 0) {
    verdict = culprit;
  } else {
    verdict = unseen.empty() ? Verdict::clean : Verdict::unknown;
  }
}

std::vector<Finding> gather_findings(Faults faults) {
  std::map<std::tuple<Check, Severity, std::string>, std::size_t> group_of;
  std::vector<Faults> groups;
  for (Fault& fault : faults) {
    std::size_t group = groups.size();
    if (!fault.kind.many.empty()) {
      // One cause is one finding, even where it is on a job's routes at one port and beside them at another.
      const Severity rank = fault.kind.has_one_cause ? std::min(fault.severity, Severity::warning) : fault.severity;
      group = group_of.try_emplace({fault.check, rank, fault.kind.many}, group).first->second;
    }
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(std::move(fault));
  }

  std::vector<Finding> findings;
  for (Faults& group : groups) {
    std::ranges::stable_sort(group, natural_less, &Fault::summary);
    std::ranges::stable_sort(group, std::greater{}, &Fault::severity);
    const Fault& first = group.front();
    if (group.size() >= fewest_to_join(first)) {
      findings.push_back({first.check, first.severity, summarise(group), std::move(group)});
      continue;
    }
    for (const Fault& fault : group) findings.push_back({fault.check, fault.severity, fault.summary, {fault}});
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
  return findings;
}

std::vector<std::string> describe_skipped(const std::vector<Skipped>& skipped) {
  std::vector<std::pair<std::string, std::vector<std::string>>> reasons;
  for (const Skipped& each : skipped) {
    auto reason = std::ranges::find(reasons, each.detail, [](const auto& known) { return known.first; });
    if (reason == reasons.end()) reason = reasons.insert(reason, {each.detail, {}});
    reason->second.emplace_back(word(each.check));
  }
  std::vector<std::string> lines;
  lines.reserve(reasons.size());
  for (const auto& [detail, checks] : reasons) {
    std::string names = join(checks);
    if (checks.size() == fabric_checks().size()) names = "every check of the fabric";
    lines.push_back(fmt::format("{} ({})", names, detail));
  }
  return lines;
}

std::string list_names(std::vector<std::string> names) {
  constexpr std::size_t kMostBytes = 200;
  sort_unique(names);
  const auto others = std::stable_partition(names.begin(), names.end(), [](const std::string& name) {
    return jobs::is_plain_host_name(name) && !name.starts_with("0x");
  });
  const auto spell = [&](std::size_t count) {
    const auto end = names.begin() + static_cast<long>(count);
    std::vector<std::string> pieces(std::min(others, end), end);
    if (others != names.begin())
      pieces.insert(pieces.begin(), jobs::compress_host_list({names.begin(), std::min(others, end)}));
    return join(pieces);
  };
  std::size_t shown = names.size();
  while (shown > 1 && spell(shown).size() > kMostBytes) shown = shown * 2 / 3;
  return spell(shown) + (shown < names.size() ? fmt::format(" and {} more", with_commas(names.size() - shown)) : "");
}

std::vector<std::string> describe_ignore_file(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostQuoted = 3;
  std::vector<std::string> lines;
  if (diagnosis.accepted > 0)
    lines.push_back(fmt::format("Accepted: {} in the ignore file", counted(diagnosis.accepted, "fault")));
  const auto quote = [&](const std::vector<std::string>& all, std::string_view heading, std::string_view one,
                         std::string_view many) {
    std::vector<std::string> quoted;
    for (const std::string& line : std::span(all).first(std::min(all.size(), kMostQuoted)))
      quoted.push_back(fmt::format("'{}'", fit_width(line, 60)));
    if (all.size() > kMostQuoted) quoted.emplace_back("and more");
    if (all.empty()) return;
    lines.push_back(fmt::format("{}: {} of the ignore file {}: {}", heading, counted(all.size(), "line"),
                                all.size() == 1 ? one : many, join(quoted)));
  };
  quote(diagnosis.unused_ignore_lines, "Unused", "matches no fault", "match no fault");
  quote(diagnosis.expired_ignore_lines, "Expired", "is past its date", "are past their dates");
  return lines;
}

}  // namespace fabric_inspect::checks
