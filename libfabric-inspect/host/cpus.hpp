#pragma once

#include <string>
#include <vector>

namespace fabric_inspect::host {

/// The kernel's CPU numbers.
using CpuList = std::vector<unsigned>;

/// The CPUs that the calling thread may run on, ascending: what taskset, a cgroup or the launcher gave it.
CpuList given_cpus();

/// Confines the calling thread. False where the kernel refuses.
bool run_on_cpus(const CpuList& cpus);

/// "0-15,128-143", of ascending numbers.
std::string describe_cpus(const CpuList& cpus);

}  // namespace fabric_inspect::host
