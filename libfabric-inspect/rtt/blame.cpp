#include "rtt/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "rtt/suspects.hpp"

namespace fabric_inspect::rtt {
namespace {

std::pair<unsigned, unsigned> rails_of(const Pair& pair) { return std::minmax(pair.origin.rail, pair.echo.rail); }

Finding of_end(Fault fault, End end, std::string detail) {
  return {.fault = fault, .rank = end.rank, .rail = end.rail, .detail = std::move(detail)};
}

Finding of_pair(Fault fault, const Pair& pair, std::string detail) {
  return {fault, pair.origin.rank, pair.origin.rail, pair.echo.rank, pair.echo.rail, std::move(detail)};
}

bool can_measure(const Member& member) { return member.presence != Presence::absent && !member.problem; }

void judge_members(const Job& job, std::vector<Finding>& findings) {
  for (unsigned rank = 0; rank < job.members.size(); ++rank) {
    const Member& member = job.members[rank];
    const auto add = [&](Fault fault, const std::string& detail) {
      findings.push_back({.fault = fault, .rank = rank, .detail = detail});
    };
    if (member.presence == Presence::absent) add(Fault::absent, "it never arrived at the meeting point");
    if (member.presence == Presence::died) add(Fault::died, "its process ended during the run");
    if (member.presence == Presence::silent) add(Fault::silent, "it stopped answering during the run");
    if (member.problem) add(Fault::unusable, member.problem->detail);
  }
}

/// A host lacks a rail that most hosts have, or has it inactive while half have it active.
void judge_rails(const Job& job, std::vector<Finding>& findings) {
  const auto able = std::ranges::count_if(job.members, can_measure);
  for (unsigned index = 0; index < job.rails.size(); ++index) {
    const Rail& rail = job.rails[index];
    const auto holders = std::ranges::count_if(rail.ports, [](const auto& port) { return port.has_value(); });
    for (unsigned rank = 0; rank < job.members.size(); ++rank) {
      const Member& member = job.members[rank];
      if (!can_measure(member) || rail.ports[rank]) continue;
      const auto port = std::ranges::find(member.ports, rail.name, &MemberPort::name);
      const bool is_inactive = port != member.ports.end() && !port->is_active;
      if (2 * holders + (is_inactive ? 1 : 0) <= able) continue;
      findings.push_back(of_end(Fault::adapter_missing, {rank, index},
                                fmt::format("{}, while it is active on {}", is_inactive ? "not active" : "not there",
                                            counted(holders, "other host"))));
    }
  }
}

/// Takes out the failures that need no inference: a host's own, and those between rails that are not joined at all.
std::vector<const Outcome*> judge_plain_failures(const Job& job, std::vector<Finding>& findings) {
  std::set<End> culprits;
  std::map<std::pair<unsigned, unsigned>, std::vector<const Outcome*>> by_rails;
  for (const Outcome& outcome : job.outcomes) {
    if (!outcome.culprit) {
      by_rails[rails_of(outcome.pair)].push_back(&outcome);
    } else if (culprits.insert(*outcome.culprit).second) {
      findings.push_back(of_end(Fault::unusable, *outcome.culprit, outcome.problem->detail));
    }
  }
  std::vector<const Outcome*> left;
  for (const auto& [rails, outcomes] : by_rails) {
    if (outcomes.size() < 3 || !std::ranges::all_of(outcomes, [](auto* each) { return each->problem.has_value(); })) {
      left.insert(left.end(), outcomes.begin(), outcomes.end());
      continue;
    }
    findings.push_back({.fault = Fault::unreachable,
                        .rail = rails.first,
                        .peer_rail = rails.second,
                        .detail = fmt::format("all {} pairs failed, the first with: {}", outcomes.size(),
                                              outcomes[0]->problem->detail)});
  }
  return left;
}

void judge_reach(const std::vector<const Outcome*>& outcomes, std::vector<Finding>& findings) {
  std::vector<Evidence> evidence;
  evidence.reserve(outcomes.size());
  for (const Outcome* outcome : outcomes)
    evidence.push_back({outcome->pair, outcome->problem ? Grade::bad : Grade::good});
  const Suspects suspects = find_suspects(evidence);
  for (const Suspect& suspect : suspects.ends) {
    findings.push_back(of_end(Fault::unreachable, suspect.end,
                              fmt::format("{} of {} pairs failed, the first with: {}", suspect.bad.size(),
                                          suspect.pairs, outcomes[suspect.bad[0]]->problem->detail)));
  }
  for (const std::size_t index : suspects.unexplained) {
    findings.push_back(of_pair(Fault::unreachable, outcomes[index]->pair, outcomes[index]->problem->detail));
  }
}

void judge_speed(const Job& job, Metric metric, double tolerance, std::vector<Finding>& findings) {
  const Typical typical(job.outcomes, metric);
  std::vector<const Outcome*> outcomes;
  std::vector<Evidence> evidence;
  for (const Outcome& outcome : job.outcomes) {
    const auto badness = typical.badness(outcome);
    if (!badness) continue;
    const Grade grade =
        badness > tolerance ? Grade::bad : (badness > std::sqrt(tolerance) ? Grade::doubtful : Grade::good);
    outcomes.push_back(&outcome);
    evidence.push_back({outcome.pair, grade});
  }
  const auto compared = [&](std::size_t index) {
    const Pair& pair = outcomes[index]->pair;
    return fmt::format("{} where {} is typical", describe_figure(*figure_of(*outcomes[index], metric), metric),
                       describe_figure(*typical.between(pair.origin.rail, pair.echo.rail), metric));
  };
  const Fault fault = metric == Metric::round_trip ? Fault::slow : Fault::low_bandwidth;
  Suspects suspects = find_suspects(evidence);
  for (Suspect& suspect : suspects.ends) {
    std::ranges::sort(suspect.bad, {}, [&](std::size_t index) { return typical.badness(*outcomes[index]); });
    findings.push_back(of_end(fault, suspect.end,
                              fmt::format("{}, in {} of {} pairs", compared(suspect.bad[(suspect.bad.size() - 1) / 2]),
                                          suspect.bad.size(), suspect.pairs)));
  }
  for (const std::size_t index : suspects.unexplained) {
    findings.push_back(of_pair(fault, outcomes[index]->pair, compared(index)));
  }
}

std::vector<End> untested_ends(const Job& job) {
  std::set<End> tested;
  for (const Outcome& outcome : job.outcomes) {
    if (!outcome.culprit) tested.insert({outcome.pair.origin, outcome.pair.echo});
    if (outcome.culprit) tested.insert(*outcome.culprit);
  }
  std::vector<End> untested;
  for (unsigned rank = 0; rank < job.members.size(); ++rank) {
    if (job.members[rank].presence != Presence::present) continue;
    for (unsigned rail = 0; rail < job.rails.size(); ++rail) {
      if (job.rails[rail].ports[rank] && !tested.contains({rank, rail})) untested.push_back({rank, rail});
    }
  }
  return untested;
}

}  // namespace

std::optional<double> figure_of(const Outcome& outcome, Metric metric) {
  return metric == Metric::round_trip ? outcome.figures.round_trip_ns : outcome.figures.bytes_per_second;
}

Typical::Typical(const std::vector<Outcome>& outcomes, Metric metric) : metric_(metric) {
  std::map<std::pair<unsigned, unsigned>, std::vector<double>> groups;
  for (const Outcome& outcome : outcomes) {
    if (const auto figure = figure_of(outcome, metric); figure > 0) groups[rails_of(outcome.pair)].push_back(*figure);
  }
  for (auto& [rails, figures] : groups) {
    std::ranges::sort(figures);
    // Rounded towards the best: two bad hosts of four leave one good pair of six.
    const std::size_t quarter = std::max<std::size_t>(figures.size() / 4, 1) - 1;
    by_rails_[rails] = figures[metric == Metric::round_trip ? quarter : figures.size() - 1 - quarter];
  }
}

std::optional<double> Typical::between(unsigned rail, unsigned other_rail) const {
  const auto found = by_rails_.find(std::minmax(rail, other_rail));
  return found == by_rails_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> Typical::badness(const Outcome& outcome) const {
  const auto figure = figure_of(outcome, metric_);
  const auto usual = between(outcome.pair.origin.rail, outcome.pair.echo.rail);
  if (!figure || !usual || figure <= 0) return std::nullopt;
  return metric_ == Metric::round_trip ? *figure / *usual : *usual / *figure;
}

std::vector<Pair> slow_pairs(const std::vector<Outcome>& outcomes, const Tolerance& tolerance) {
  const Typical times(outcomes, Metric::round_trip);
  const Typical rates(outcomes, Metric::bandwidth);
  std::vector<Pair> pairs;
  for (const Outcome& each : outcomes) {
    if (times.badness(each) > tolerance.round_trip || rates.badness(each) > tolerance.bandwidth) {
      pairs.push_back(each.pair);
    }
  }
  return pairs;
}

Outcome combine(const Outcome& first, Outcome second) {
  if (second.problem) return second;
  second.is_repeated = true;
  Figures& better = second.figures;
  if (first.figures.round_trip_ns < better.round_trip_ns) {
    better.round_trip_ns = first.figures.round_trip_ns;
    better.p99_ns = first.figures.p99_ns;
  }
  better.bytes_per_second = std::max(better.bytes_per_second, first.figures.bytes_per_second);
  return second;
}

Verdict judge(const Job& job, const Tolerance& tolerance) {
  Verdict verdict{.untested = untested_ends(job)};
  judge_members(job, verdict.findings);
  verdict.is_complete = verdict.findings.empty() && verdict.untested.empty();
  judge_rails(job, verdict.findings);
  judge_reach(judge_plain_failures(job, verdict.findings), verdict.findings);
  judge_speed(job, Metric::round_trip, tolerance.round_trip, verdict.findings);
  judge_speed(job, Metric::bandwidth, tolerance.bandwidth, verdict.findings);
  std::ranges::stable_partition(verdict.findings, [](const Finding& finding) { return !finding.peer_rank; });
  return verdict;
}

std::string describe_figure(double figure, Metric metric) {
  const auto in = [figure](double unit, std::string_view name) {
    const double value = figure / unit;
    return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : (value < 99.95 ? 1 : 0), name);
  };
  if (metric == Metric::bandwidth) return figure < 1e9 ? in(1e6, "MB/s") : in(1e9, "GB/s");
  return figure < 1e6 ? in(1e3, "us") : in(1e6, "ms");
}

}  // namespace fabric_inspect::rtt
