#include "jobs/this_job.hpp"

#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect::jobs {
namespace {

struct HostVariable {
  const char* name;
  bool names_a_file;
};

// Slurm first: it can set PBS_NODEFILE too, for scripts written for PBS.
constexpr auto kHostVariables = std::to_array<HostVariable>({{"SLURM_JOB_NODELIST", false},
                                                             {"SLURM_NODELIST", false},
                                                             {"PBS_NODEFILE", true},
                                                             {"LSB_MCPU_HOSTS", false},
                                                             {"LSB_DJOB_HOSTFILE", true},
                                                             {"LSB_HOSTS", false},
                                                             {"PE_HOSTFILE", true}});

std::string job_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

/// A heterogeneous Slurm job has one list for each of its parts.
std::string other_job_parts() {
  std::string lists;
  for (unsigned part = 1;; ++part) {
    const std::string list = job_variable("SLURM_JOB_NODELIST_HET_GROUP_" + std::to_string(part));
    if (list.empty()) return lists;
    lists += "\n" + list;
  }
}

}  // namespace

std::vector<std::string> hosts_of_this_job() {
  for (const auto& [name, names_a_file] : kHostVariables) {
    const std::string value = job_variable(name);
    if (value.empty()) continue;
    std::vector<std::string> hosts =
        names_a_file ? read_host_list("@" + value) : parse_host_file(value + other_job_parts(), name);
    if (!hosts.empty()) return hosts;
  }
  throw InputError(
      "this is not inside a job: none of SLURM_JOB_NODELIST, PBS_NODEFILE, LSB_MCPU_HOSTS and PE_HOSTFILE is set",
      "name the hosts with --hosts");
}

}  // namespace fabric_inspect::jobs
