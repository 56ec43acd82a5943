#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/host_list.hpp"
#include "launch/attempt.hpp"
#include "launch/launcher_processes.hpp"
#include "launch/probe.hpp"
#include "rtt/handshake.hpp"
#include "rtt/job.hpp"

namespace fabric_inspect::launch {

struct TimeLimits {
  Duration start{};       // for a launcher to start them all, and again for them to report
  Duration connection{};  // for one connection, for Slurm to find room for a step, and for one answer over verbs
  Instant end;            // of all waiting
  std::function<bool()> is_interrupted;

  bool is_over(Instant deadline) const;
};

/// One probe on each host, from its start to its end. It listens only until they have arrived, and admits only who
/// knows this attempt's secret.
class Probes {
 public:
  /// `order` lacks only its port and its times.
  Probes(const Method& method, const std::vector<std::string>& hosts, ProbeOrder order, TimeLimits limits);
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;
  ~Probes();

  using RequestOf = std::function<Inspect(const std::string& host)>;

  /// Until each has sent its report or cannot, or the time is up.
  const Attempt& gather(const RequestOf& request_of);

  /// Round trips between those that have reported. Nothing where the time ran out.
  std::optional<rtt::Job> measure(const std::optional<std::string>& rail);

 private:
  void hear_launcher(std::size_t call, std::string_view line);
  void hear_probes(const RequestOf& request_of);
  bool hear_newcomer(rtt::Channel& channel, const RequestOf& request_of);
  std::optional<std::size_t> place_of(std::string_view name) const;
  bool is_settled(std::size_t host) const;

  TimeLimits limits_;
  std::size_t connections_due_;
  Attempt attempt_;
  jobs::HostIndex names_;
  std::optional<rtt::Lobby> lobby_;
  std::optional<LauncherProcesses> launchers_;
  std::list<rtt::Channel> newcomers_;
  std::vector<std::optional<rtt::Channel>> channels_;  // by host
  Instant last_start_;
};

}  // namespace fabric_inspect::launch
