// The options of the tools that run the checks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/rules.hpp"
#include "common/command_line.hpp"
#include "model/link_rate.hpp"

namespace fabric_inspect::cli {

struct CheckOptions {
  std::optional<LinkRate> expected_rate;
  std::vector<std::string> only;
  std::vector<std::string> skip;
  std::optional<std::string> ignore_file;
};

void add_check_options(Command& command, CheckOptions& into);

/// With the ignore file read: the one given, else the site's if there is one.
checks::CheckRules rules_of(const CheckOptions& options);

}  // namespace fabric_inspect::cli
