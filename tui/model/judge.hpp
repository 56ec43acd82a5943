// ibdoctor's checks on a monitor's sweeps, so that the dashboard never judges by rules of its own.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "checks/fault_map.hpp"
#include "checks/finding.hpp"
#include "monitor/sweep.hpp"
#include "monitor/sweep_history.hpp"

namespace fabric_inspect::tui {

struct Judgement {
  WallTime time;  // of the sweep that was judged
  std::shared_ptr<const monitor::Topology> topology;
  checks::Diagnosis diagnosis;
  checks::FaultMap faults;
  /// By job: the faults between its hosts, and those that concern everyone.
  std::map<std::string, checks::FaultMap::Marks> between_hosts;
};

class Judge {
 public:
  explicit Judge(checks::FabricQuestion question) : question_(std::move(question)) {}

  std::shared_ptr<const Judgement> judge(const monitor::SweepWindow& window);

 private:
  void relate_to_jobs(const monitor::Sweep& sweep, Judgement& judgement);

  checks::FabricQuestion question_;
  std::shared_ptr<const monitor::Topology> topology_;         // that the scopes are of
  std::map<std::vector<std::string>, checks::Scope> scopes_;  // by a job's hosts
};

/// The same on a thread of its own. It takes only the newest sweep, and at most a third of a processor.
class BackgroundJudge {
 public:
  explicit BackgroundJudge(checks::FabricQuestion question);

  /// Gives the newest judgement, or null before the first. It waits for this sweep's only if that is likely to come
  /// within `timeout`.
  std::shared_ptr<const Judgement> submit(monitor::SweepWindow window, Duration timeout);
  /// Throws what has ended the thread.
  std::shared_ptr<const Judgement> newest();

 private:
  void work(const std::stop_token& stop);
  void pause(std::unique_lock<std::mutex>& lock, const std::stop_token& stop);

  Judge judge_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<monitor::SweepWindow> waiting_;
  std::uint64_t submitted_ = 0;
  std::shared_ptr<const Judgement> newest_;
  Duration took_{};
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace fabric_inspect::tui
