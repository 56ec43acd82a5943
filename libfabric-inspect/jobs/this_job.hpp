#pragma once

#include <string>
#include <vector>

namespace fabric_inspect::jobs {

/// The hosts of the job that this process runs in, each once, from the environment of Slurm, PBS, TORQUE, LSF or Grid
/// Engine. Throws InputError.
std::vector<std::string> hosts_of_this_job();

}  // namespace fabric_inspect::jobs
