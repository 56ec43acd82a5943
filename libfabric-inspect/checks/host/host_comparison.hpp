// The odd ones among the hosts of a job.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "checks/finding.hpp"
#include "checks/rules.hpp"
#include "host/adapters.hpp"
#include "host/software.hpp"

namespace fabric_inspect::checks {

/// What one host says of itself.
struct HostReport {
  std::string host;
  host::Software software;
  std::optional<std::string> locked_memory;  // "8 MiB", "unlimited"
  std::vector<host::LocalAdapter> adapters;
  Faults faults;  // one for each of its findings
  std::vector<std::string> unseen{};
};

struct ComparisonCheck {
  Check check;
  std::string_view finds;
  Faults (*run)(std::span<const HostReport>);
};

std::span<const ComparisonCheck> comparison_checks();

/// Also passes on the hosts' own errors and warnings. A host may report many times, as each task of a job does.
/// `unseen` are the reports that could not be read.
Diagnosis compare_hosts(std::span<const HostReport> reports, const CheckRules& rules = {},
                        std::vector<std::string> unseen = {});

std::size_t count_hosts(std::span<const HostReport> reports);

}  // namespace fabric_inspect::checks
