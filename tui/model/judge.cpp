#include "tui/model/judge.hpp"

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace fabric_inspect::tui {

namespace {

/// A low guess, until the checks have run once.
constexpr Duration kTimeForAPort = std::chrono::microseconds(1);

/// A job's hosts show their own faults. A switch that lacks an uplink is only a note to a job.
bool may_lie_between_hosts(const checks::Fault& fault) {
  if (fault.severity == checks::Severity::note || fault.check == checks::Check::uplinks_uneven) return false;
  const bool is_at_switches = !fault.place.brief.empty() && (!fault.peer || !fault.peer->brief.empty());
  return fault.concerns_everyone || fault.check == checks::Check::congestion || (fault.at && is_at_switches);
}

bool bears_on(const checks::Fault& fault, const checks::Scope& job) {
  // What does not answer is on no known path, but the paths through its neighbour may have led there.
  if (fault.check == checks::Check::node_silent && job.covers({fault.at->node, 0})) return true;
  return relevance_of(fault, job) != checks::Relevance::none;
}

}  // namespace

std::shared_ptr<const Judgement> Judge::judge(const monitor::SweepWindow& window) {
  const monitor::Sweep& sweep = *window.sweep;
  auto judgement = std::make_shared<Judgement>(Judgement{sweep.time, sweep.topology});
  try {
    judgement->diagnosis =
        sweep.outage ? checks::Diagnosis{.unseen = {*sweep.outage}} : monitor::diagnose(window, question_);
  } catch (const InputError& nothing_selected) {
    judgement->diagnosis.unseen.emplace_back(nothing_selected.what());
  }
  judgement->faults = checks::FaultMap(sweep.topology->fabric, judgement->diagnosis);
  if (sweep.jobs) relate_to_jobs(sweep, *judgement);
  return judgement;
}

void Judge::relate_to_jobs(const monitor::Sweep& sweep, Judgement& judgement) {
  const std::vector<checks::Finding>& findings = judgement.diagnosis.findings;
  checks::FaultMap::Marks candidates;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    for (std::size_t j = 0; j < findings[i].faults.size(); ++j) {
      const checks::Fault& fault = findings[i].faults[j];
      if (may_lie_between_hosts(fault)) candidates.push_back({fault.check, fault.severity, i, j});
    }
  }
  if (std::exchange(topology_, sweep.topology) != sweep.topology) scopes_.clear();
  auto known = std::exchange(scopes_, {});
  for (const jobs::Job& job : sweep.jobs->jobs) {
    if (candidates.empty() || job.hosts.empty()) continue;
    scopes_.insert(known.extract(job.hosts));
    const checks::Scope& scope =
        scopes_.try_emplace(job.hosts, topology_->fabric, topology::Selector{job.hosts}).first->second;
    std::ranges::copy_if(
        candidates, std::back_inserter(judgement.between_hosts[job.id]),
        [&](const checks::FaultMap::Mark& mark) { return bears_on(findings[mark.finding].faults[mark.fault], scope); });
  }
}

BackgroundJudge::BackgroundJudge(checks::FabricQuestion question)
    : judge_(std::move(question)), thread_([this](const std::stop_token& stop) { work(stop); }) {}

std::shared_ptr<const Judgement> BackgroundJudge::submit(monitor::SweepWindow window, Duration timeout) {
  const WallTime time = window.sweep->time;
  std::unique_lock lock(mutex_);
  const Duration expected = newest_ ? took_ : kTimeForAPort * window.sweep->topology->size();
  waiting_ = std::move(window);
  ++submitted_;
  changed_.notify_all();
  if (expected < timeout) changed_.wait_for(lock, timeout, [&] { return newest_ && newest_->time == time; });
  return newest_;
}

std::shared_ptr<const Judgement> BackgroundJudge::newest() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return newest_;
}

/// It prefers to begin with a sweep that has just come. One that has waited would be kept in memory beyond its scene.
void BackgroundJudge::pause(std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
  changed_.wait_for(lock, stop, 2 * took_, [] { return false; });
  const std::uint64_t so_far = submitted_;
  const Duration patience = std::min<Duration>(4 * took_, std::chrono::seconds(2));
  changed_.wait_for(lock, stop, patience, [&] { return submitted_ != so_far; });
}

void BackgroundJudge::work(const std::stop_token& stop) try {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return waiting_.has_value(); }) && !stop.stop_requested()) {
    const Instant start = system_clock().now();
    std::optional<monitor::SweepWindow> window = std::exchange(waiting_, std::nullopt);
    lock.unlock();
    std::shared_ptr<const Judgement> judgement = judge_.judge(*window);
    window.reset();
    lock.lock();
    newest_ = std::move(judgement);
    took_ = system_clock().now() - start;
    changed_.notify_all();
    pause(lock, stop);
  }
} catch (...) {
  const std::lock_guard lock(mutex_);
  failure_ = std::current_exception();
}

}  // namespace fabric_inspect::tui
