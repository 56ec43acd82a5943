// The options of the tools that run the checks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "checks/rules.hpp"
#include "common/command_line.hpp"
#include "model/link_rate.hpp"

namespace fabric_inspect::cli {

struct CheckOptions {
  bool physical = false;
  std::optional<LinkRate> expected_rate;
  checks::HostRates host_rates;
  std::optional<std::string> plan_file;
  std::vector<checks::Check> only;
  std::vector<checks::Check> skip;
  std::optional<std::string> ignore_file;
};

/// --help lists --only and --skip only for a tool whose main work the checks are.
enum class ChecksAre : bool { the_main_work, a_part };
void add_check_options(Command& command, CheckOptions& into, ChecksAre checks = ChecksAre::the_main_work);

/// --plan, for the tools that name switches by it, or judge against it.
Option add_plan_option(Command& command, CheckOptions& into, const std::string& help);

/// With the ignore file read: the one given, else the site's if there is one.
checks::CheckRules rules_of(const CheckOptions& options);
checks::FabricQuestion question_of(const CheckOptions& options, topology::Selector selector = {});

}  // namespace fabric_inspect::cli
