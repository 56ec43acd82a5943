#include "launch/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/text.hpp"
#include "checks/host/host_checks.hpp"
#include "checks/host/host_reports.hpp"
#include "host/name.hpp"
#include "jobs/slurm.hpp"
#include "launch/probes.hpp"
#include "launch/rung_faults.hpp"
#include "rtt/blame.hpp"
#include "rtt/socket.hpp"

namespace fabric_inspect::launch {

namespace {

using checks::Check;
using checks::Severity;

/// What to try after a failure: that which the launcher itself rests on. It tells why, and may get the probes there.
std::optional<Method> fallback_after(const Attempt& attempt) {
  Method method = attempt.method;
  if (attempt.has_started_all()) return std::nullopt;
  if (method.launcher == Launcher::mpirun) return Method{is_in_slurm_job() ? Launcher::srun : Launcher::ssh};
  if (method.launcher != Launcher::srun || method.overlaps || !is_in_slurm_job() || attempt.started() > 0)
    return std::nullopt;
  method.overlaps = true;
  return method;
}

std::string share_of(std::size_t count, std::size_t all) {
  return count == all ? counted(all, "host") : fmt::format("{} of {}", with_commas(count), counted(all, "host"));
}

class Ladder {
 public:
  explicit Ladder(const LadderOptions& options)
      : options_(options),
        rules_(options.question.rules),
        // The rest is for the probes to leave, and their launcher to be ended.
        limits_{options.time_limit / 4, options.time_limit / 12,
                rtt::now() + options.time_limit - LauncherProcesses::kTimeToEnd - std::chrono::seconds(1),
                options.is_interrupted} {}

  Climb climb() && {
    start_probes();
    judge_start();
    judge_reach();
    judge_hosts();
    judge_verbs();
    if (options_.is_interrupted()) throw AccessError("interrupted", "");
    probes_.reset();

    checks::Diagnosis& diagnosis = result_.diagnosis;
    std::ranges::stable_sort(diagnosis.findings, std::greater{}, &checks::Finding::severity);
    // A warning breaks a rung only where no error breaks a higher one.
    const auto worst = std::ranges::max_element(broken_, {}, &Break::severity);
    if (worst != broken_.end()) result_.first_broken = worst->rung;
    diagnosis.conclude(worst != broken_.end() ? worst->culprit : checks::Verdict::launcher);
    return std::move(result_);
  }

 private:
  struct Break {
    Rung rung;
    Severity severity;
    checks::Verdict culprit;
  };

  const Attempt& last() const { return attempts_.back(); }

  void start_probes() {
    const auto request_of = [&](const std::string& host) {
      const std::optional<LinkRate> rate = options_.question.expected_rate_of(host);
      return Inspect{options_.sysfs, rate ? std::optional(to_string(*rate)) : std::nullopt};
    };
    for (std::optional<Method> method = options_.method; method; method = fallback_after(last())) {
      probes_.reset();
      probes_.emplace(*method, options_.hosts, ProbeOrder{.name = name_, .addresses = addresses_to_offer(interfaces_)},
                      limits_);
      attempts_.push_back(probes_->gather(request_of));
      if (limits_.is_over(limits_.end - limits_.start)) break;
    }
  }

  void add(Rung rung, std::vector<checks::Finding> findings, checks::Verdict culprit, bool is_whole,
           std::string detail) {
    const bool is_broken = !findings.empty() && findings.front().severity != Severity::note;
    if (is_broken) broken_.push_back({rung, findings.front().severity, culprit});
    result_.rungs.push_back({rung,
                             is_broken  ? RungState::broken
                             : is_whole ? RungState::passed
                                        : RungState::partial,
                             std::move(detail)});
    std::ranges::move(findings, std::back_inserter(result_.diagnosis.findings));
  }

  std::vector<checks::Finding> findings_of(checks::Faults found, Check check) {
    checks::Faults faults;
    checks::add_faults(faults, std::move(found), check);
    result_.diagnosis.accepted +=
        std::erase_if(faults, [&](const checks::Fault& fault) { return rules_.ignore.accepts(fault); });
    return checks::gather_findings(std::move(faults));
  }

  /// Lists the rung as skipped unless its check is chosen, and there is no obstacle.
  bool admit(Rung rung, Check check, const std::string& obstacle) {
    const auto lack =
        obstacle.empty() ? std::nullopt : std::optional(checks::Skipped{checks::SkipCause::no_hosts, obstacle});
    if (rules_.admit(check, lack, result_.diagnosis)) return true;
    result_.rungs.push_back({rung, RungState::skipped, result_.diagnosis.skipped.back().detail});
    return false;
  }

  std::vector<std::string> hosts_where(auto condition) const {
    std::vector<std::string> names;
    for (const ProbedHost& host : last().hosts) {
      if (condition(host)) names.push_back(host.name);
    }
    return names;
  }

  void note_unseen(const std::vector<std::string>& hosts, std::string_view what) {
    if (!hosts.empty()) result_.diagnosis.unseen.push_back(fmt::format("{}: {}", checks::list_names(hosts), what));
  }

  Surroundings look_around() const {
    Surroundings surroundings{is_in_slurm_step() && !options_.method.slurm_job};
    const char* job = std::getenv("SLURM_JOB_ID");
    if (job == nullptr || options_.method.slurm_job || last().has_started_all() ||
        last().method.launcher != Launcher::srun)
      return surroundings;
    surroundings.hosts_of_job = jobs::allocated_hosts(job, std::min(limits_.connection, limits_.end - rtt::now()));
    return surroundings;
  }

  void judge_start() {
    const Attempt& first = attempts_.front();
    note_unseen(hosts_where([](const ProbedHost& host) { return !host.has_started; }), "no process started there");
    for (const ProbedHost& host : last().hosts) {
      if (!host.lacks_probe) continue;
      note_unseen(hosts_where([](const ProbedHost& each) { return each.lacks_probe; }),
                  fmt::format("this release of ibdoctor does not run there (\"{}\"); put it where every host finds it",
                              quote_launcher(last().calls[host.call])));
      break;
    }
    if (!admit(Rung::start, Check::launch_start, "")) return;
    std::string detail = fmt::format("{} started a process on {}", describe(first.method),
                                     share_of(first.started(), first.hosts.size()));
    if (attempts_.size() > 1 && last().started() > 0) detail += "; went on with " + describe(last().method);
    add(Rung::start, findings_of(start_faults(attempts_, look_around()), Check::launch_start),
        checks::Verdict::launcher, first.has_started_all(), detail);
  }

  void judge_reach() {
    const auto by_name = [](const ProbedHost& host) {
      return std::ranges::find(host.connections, true, &Connection::is_by_name);
    };
    const auto has_told = [&](const ProbedHost& host) { return by_name(host) != host.connections.end(); };
    note_unseen(
        hosts_where([&](const ProbedHost& host) { return host.has_started && !host.lacks_probe && !has_told(host); }),
        "a process started, but nothing came from it, over TCP or through the launcher; a firewall may be why");
    const std::size_t told = hosts_where(has_told).size();
    if (!admit(Rung::reach, Check::launch_reach, told == 0 ? "no probe ran" : "")) return;

    std::size_t reached = 0;
    std::vector<std::string> ways;
    for (const ProbedHost& host : last().hosts) {
      if (!has_told(host) || by_name(host)->error) continue;
      ++reached;
      ways.push_back(describe_address(by_name(host)->address.value_or(""), interfaces_));
    }
    sort_unique(ways);
    add(Rung::reach, findings_of(reach_faults(last(), name_, interfaces_), Check::launch_reach),
        checks::Verdict::launcher, told == last().hosts.size(),
        fmt::format("{} reached {} by name{}", share_of(reached, last().hosts.size()), name_,
                    ways.empty() ? "" : ", on " + join(ways, " or ")));
  }

  void judge_hosts() {
    const auto is_chosen = [&](const auto& check) { return rules_.chooses(check.check); };
    const bool is_wanted = std::ranges::any_of(checks::host_checks(), is_chosen) ||
                           std::ranges::any_of(checks::comparison_checks(), is_chosen);
    checks::HostReports read;
    for (const ProbedHost& host : last().hosts) {
      if (!host.report) continue;
      const std::size_t before = read.reports.size();
      checks::read_host_reports(*host.report, "the report of " + host.name, read);
      if (read.reports.size() > before) read.reports.back().host = host.name;
    }
    if (is_wanted || rules_.chooses(Check::launch_verbs)) {
      note_unseen(hosts_where([](const ProbedHost& host) {
                    return !host.connections.empty() && !host.lacks_probe && !host.report;
                  }),
                  "no report came from there");
    }
    if (!is_wanted || read.reports.empty()) {
      std::ranges::move(read.unreadable, std::back_inserter(result_.diagnosis.unseen));
      return result_.rungs.push_back({Rung::hosts, RungState::skipped, is_wanted ? "no host reported" : "not chosen"});
    }
    checks::Diagnosis compared = checks::compare_hosts(read.reports, rules_, std::move(read.unreadable));
    checks::Diagnosis& diagnosis = result_.diagnosis;
    if (options_.hosts.size() > 1) std::ranges::move(compared.unseen, std::back_inserter(diagnosis.unseen));
    std::ranges::move(compared.skipped, std::back_inserter(diagnosis.skipped));
    diagnosis.accepted += compared.accepted;
    add(Rung::hosts, std::move(compared.findings), checks::Verdict::host, read.reports.size() == last().hosts.size(),
        fmt::format("judged and compared {}", share_of(read.reports.size(), last().hosts.size())));
  }

  void judge_verbs() {
    const std::size_t able = hosts_where([](const ProbedHost& host) { return host.report.has_value(); }).size();
    const bool has_unsound_host = std::ranges::any_of(
        broken_, [](const Break& each) { return each.rung == Rung::hosts && each.severity == Severity::error; });
    if (!admit(Rung::verbs, Check::launch_verbs,
               able < 2           ? "it takes two hosts"
               : has_unsound_host ? "a host has an error to mend first"
                                  : ""))
      return;
    const std::optional<rtt::Job> job = probes_->measure(options_.question.selector.rail);
    if (!job) {
      result_.diagnosis.unseen.emplace_back(
          "verbs: the time ran out; raise --time-limit, or choose adapters with --rail");
      return result_.rungs.push_back({Rung::verbs, RungState::partial, "the time ran out"});
    }
    VerbsVerdict verdict = judge_round_trips(*job);
    const bool is_whole = verdict.unseen.empty() && able == last().hosts.size();
    std::ranges::move(verdict.unseen, std::back_inserter(result_.diagnosis.unseen));
    const auto failed =
        std::ranges::count_if(job->outcomes, [](const rtt::Outcome& each) { return each.problem.has_value(); });
    add(Rung::verbs, findings_of(std::move(verdict.faults), Check::launch_verbs),
        verdict.blames_hosts ? checks::Verdict::host : checks::Verdict::fabric, is_whole,
        fmt::format("round trips worked in {} of {}, on {}", with_commas(job->outcomes.size() - failed),
                    counted(job->outcomes.size(), "pair"), counted(job->rails.size(), "rail")));
  }

  const LadderOptions& options_;
  const checks::CheckRules& rules_;
  TimeLimits limits_;
  std::string name_ = host::this_host_name();
  std::vector<Interface> interfaces_ = local_interfaces();
  std::optional<Probes> probes_;
  std::vector<Attempt> attempts_;
  std::vector<Break> broken_;
  Climb result_;
};

}  // namespace

std::span<const LaunchCheck> launch_checks() {
  static constexpr auto kChecks = std::to_array<LaunchCheck>({
      {Check::launch_start, "a host on which the launcher cannot start a process"},
      {Check::launch_reach, "a host that cannot reach back to this one over TCP"},
      {Check::launch_verbs, "hosts between which a verbs round trip fails"},
  });
  return kChecks;
}

Climb climb_ladder(const LadderOptions& options) {
  for (const std::string& host : options.hosts) {
    // Names go into the launchers' commands.
    if (!jobs::is_plain_host_name(host))
      throw InputError(fmt::format("'{}' is not a host name or an IPv4 address", host));
  }
  return Ladder(options).climb();
}

}  // namespace fabric_inspect::launch
