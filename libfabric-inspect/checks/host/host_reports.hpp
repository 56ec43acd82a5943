// Reads what `ibdoctor host --json` printed on many hosts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "checks/host/host_comparison.hpp"

namespace fabric_inspect::checks {

struct HostReports {
  std::vector<HostReport> reports;
  std::vector<std::string> unreadable;  // a sentence for each line that should have been a report
};

/// Adds the reports in the output of srun, pdsh or the like, whose labels before each line are passed over, or the one
/// that a file holds on many lines. `name` is what messages call the text. Throws InputError past a limit.
void read_host_reports(std::string_view text, const std::string& name, HostReports& into);

}  // namespace fabric_inspect::checks
