#pragma once

#include <functional>
#include <vector>

#include "checks/finding.hpp"
#include "jobs/job.hpp"
#include "model/fabric.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::checks {

/// Gives the running jobs, and is called only if some finding has users.
using JobSource = std::function<std::vector<jobs::Job>()>;

/// Tells each finding on links between switches which of the chosen hosts, and which jobs, have routes across them.
/// A link that is down touches the hosts on its switches. It sweeps all routes, so diagnose() leaves it out.
void name_link_users(Diagnosis& diagnosis, const Fabric& fabric, const topology::Selector& selector,
                     const JobSource& running);

}  // namespace fabric_inspect::checks
