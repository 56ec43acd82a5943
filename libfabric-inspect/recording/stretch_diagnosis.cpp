#include "recording/stretch_diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "checks/fabric/check_context.hpp"
#include "monitor/sweep_history.hpp"

namespace fabric_inspect::recording {

namespace {

/// Errors that go on are judged this often, each time with those of the minute before.
constexpr std::chrono::seconds kErrorWindow{30};

/// The faults of many moments, each once, as it was at its worst.
class FaultsOverTime {
 public:
  void add(checks::Diagnosis diagnosis, WallTime time) {
    for (checks::Finding& finding : diagnosis.findings) {
      for (checks::Fault& fault : finding.faults) {
        const auto [known, is_new] = seen_.try_emplace(key_of(fault), Seen{fault, time});
        if (fault.severity > known->second.fault.severity) known->second = {std::move(fault), time};
      }
    }
  }

  /// Those of the whole stretch come first, and stand for the same at any moment.
  checks::Faults with_whole(checks::Diagnosis& whole) && {
    checks::Faults faults;
    for (checks::Finding& finding : whole.findings) {
      for (checks::Fault& fault : finding.faults) {
        const auto moment = seen_.find(key_of(fault));
        if (moment != seen_.end() && moment->second.fault.severity > fault.severity) continue;
        if (moment != seen_.end()) seen_.erase(moment);
        for (const checks::Check also : fault.also) seen_.erase(key_of(fault, also));
        faults.push_back(std::move(fault));
      }
    }
    for (auto& [key, seen] : seen_) {
      if (seen.fault.severity == checks::Severity::note) continue;
      seen.fault.evidence = fmt::format("at {}: {}", date_and_time(seen.time), seen.fault.evidence);
      faults.push_back(std::move(seen.fault));
    }
    return faults;
  }

 private:
  struct Seen {
    checks::Fault fault;
    WallTime time;
  };
  using End = std::pair<std::optional<NodeId>, std::optional<PortNumber>>;
  using Key = std::tuple<checks::Check, End, std::string>;

  /// Either end stands for a cable.
  static Key key_of(const checks::Fault& fault, std::optional<checks::Check> check = {}) {
    End end{fault.place.node, fault.place.port};
    if (fault.peer && fault.peer->node) end = std::min(end, End{fault.peer->node, fault.peer->port});
    return {check.value_or(fault.check), end, fault.place.node ? "" : fault.summary};
  }

  std::map<Key, Seen> seen_;
};

/// The checks let a link pass that went down as a host does that is switched off. To a job, that is no excuse.
checks::Faults links_gone_down(const monitor::Frame& frame) {
  const Fabric& before = frame.before->topology->fabric;
  checks::Faults faults;
  for (const monitor::Event& event : frame.events) {
    const auto at = event.kind == monitor::EventKind::down && event.at ? before.find_port(*event.at) : std::nullopt;
    if (!at) continue;
    const std::optional<PortRef> peer = before.port(*at).peer;
    faults.push_back({.summary = event.text + " went down",
                      .evidence = "at " + date_and_time(frame.sweep->time),
                      .remedy = "unless a host or a switch restarted then, reseat or replace the cable",
                      .kind = {"links went down"},
                      .place = checks::place_of(before, *at),
                      .peer = peer ? std::optional(checks::place_of(before, *peer)) : std::nullopt,
                      .check = checks::Check::link_down});
  }
  return faults;
}

/// Adds those at cables that nothing blames yet, each once.
void add_unexplained(checks::Faults& faults, checks::Faults more) {
  std::set<std::pair<std::optional<NodeId>, std::optional<PortNumber>>> blamed;
  const auto is_news = [&](const checks::Fault& fault) {
    const bool is_new = blamed.emplace(fault.place.node, fault.place.port).second;
    return (!fault.peer || blamed.emplace(fault.peer->node, fault.peer->port).second) && is_new;
  };
  for (const checks::Fault& fault : faults) {
    if (fault.severity != checks::Severity::note && fault.check != checks::Check::congestion) is_news(fault);
  }
  for (checks::Fault& fault : more) {
    if (is_news(fault)) faults.push_back(std::move(fault));
  }
}

class StretchJudge {
 public:
  explicit StretchJudge(const checks::FabricQuestion& question) : question_(question) {}

  void add(const monitor::Frame& frame) {
    const WallTime now = frame.sweep->time;
    const bool has_news = result_.timeline.add(frame);
    const monitor::SweepWindow window = history_.add(frame);
    if (result_.frames++ == 0) result_.span.first = frame.before->time;
    result_.span.last = now;
    result_.source = frame.topology().fabric.source;
    if (!first_ && !frame.before->outage) first_ = frame.before;
    note_outage(frame);
    if (frame.sweep->outage) return;
    if (!first_) first_ = frame.sweep;

    if (!question_.selector.hosts.empty() && question_.rules.chooses(checks::Check::link_down)) {
      std::ranges::move(links_gone_down(frame), std::back_inserter(link_downs_));
    }
    last_ = window;
    has_unjudged_errors_ |= !frame.rises.empty();
    const bool is_due = has_unjudged_errors_ && std::chrono::abs(now - judged_at_) >= kErrorWindow;
    if (has_news || is_due || result_.frames == 1) judge_moment(window);
  }

  StretchDiagnosis finish(std::vector<std::string> gaps) && {
    checks::Diagnosis& diagnosis = result_.diagnosis;
    if (last_) {
      if (has_unjudged_errors_) judge_moment(*last_);
      if (first_ != last_->sweep) last_->earlier.insert(last_->earlier.begin(), first_);
      diagnosis = monitor::diagnose(*last_, question_);
    }
    checks::Faults faults = std::move(faults_).with_whole(diagnosis);
    diagnosis.accepted +=
        std::erase_if(link_downs_, [&](const checks::Fault& fault) { return question_.rules.ignore.accepts(fault); });
    diagnosis.unused_ignore_lines.clear();  // they may have been of use at another moment
    add_unexplained(faults, std::move(link_downs_));
    diagnosis.findings = checks::gather_findings(std::move(faults));
    for (const auto& [span, cause] : outages_)
      gaps.push_back(fmt::format("the fabric from {}: {}", describe_span(span), cause));
    diagnosis.unseen.insert(diagnosis.unseen.begin(), gaps.begin(), gaps.end());
    diagnosis.conclude(result_.source == Provenance::sysfs ? checks::Verdict::host : checks::Verdict::fabric);
    return std::move(result_);
  }

 private:
  void judge_moment(const monitor::SweepWindow& window) {
    judged_at_ = window.sweep->time;
    has_unjudged_errors_ = false;
    faults_.add(monitor::diagnose(window, question_), judged_at_);
  }

  void note_outage(const monitor::Frame& frame) {
    if (!frame.sweep->outage) return;
    if (outages_.empty() || outages_.back().first.last != frame.before->time) {
      outages_.emplace_back(TimeSpan{frame.before->time}, *frame.sweep->outage);
    }
    outages_.back().first.last = frame.sweep->time;
  }

  const checks::FabricQuestion& question_;
  monitor::SweepHistory history_{2, kErrorWindow};
  std::shared_ptr<const monitor::Sweep> first_;
  std::optional<monitor::SweepWindow> last_;
  WallTime judged_at_;
  bool has_unjudged_errors_ = false;
  FaultsOverTime faults_;
  checks::Faults link_downs_;
  std::vector<std::pair<TimeSpan, std::string>> outages_;
  StretchDiagnosis result_;
};

}  // namespace

StretchDiagnosis diagnose_stretch(Replay& replay, const Stretch& stretch, const checks::FabricQuestion& question) {
  StretchJudge judge(question);
  std::vector<std::string> gaps = stretch.gaps;
  for (std::size_t frame = stretch.first; frame <= stretch.last;) {
    try {
      judge.add(replay.frame(frame));
      ++frame;
    } catch (const FrameDropped& dropped) {
      if (dropped.oldest > stretch.last) throw;
      gaps.emplace_back(dropped.what());
      frame = dropped.oldest;
    }
  }
  return std::move(judge).finish(std::move(gaps));
}

}  // namespace fabric_inspect::recording
