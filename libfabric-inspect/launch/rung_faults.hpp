// What is wrong at each rung: pure functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/finding.hpp"
#include "launch/attempt.hpp"
#include "launch/interfaces.hpp"
#include "rtt/job.hpp"

namespace fabric_inspect::launch {

/// What is known of where this runs.
struct Surroundings {
  bool is_in_slurm_step = false;
  /// The hosts that Slurm itself gives for the job, where that was asked.
  std::optional<std::vector<std::string>> hosts_of_job;
};

/// Of the first attempt. The later ones only help to explain it.
checks::Faults start_faults(const std::vector<Attempt>& attempts, const Surroundings& surroundings);

/// `name` is this host's.
checks::Faults reach_faults(const Attempt& attempt, const std::string& name, const std::vector<Interface>& interfaces);
/// "eth0 (10.0.0.1)", or the address alone where it is not this host's.
std::string describe_address(const std::string& address, const std::vector<Interface>& interfaces);

struct VerbsVerdict {
  checks::Faults faults;
  std::vector<std::string> unseen;
  bool blames_hosts = false;
};
/// Only what fails counts. What is slow is for `ibrtt matrix`, which measures for long enough to say so.
VerbsVerdict judge_round_trips(const rtt::Job& job);

/// The start of what a launcher said, in one line.
std::string quote_launcher(const CallResult& call);

}  // namespace fabric_inspect::launch
