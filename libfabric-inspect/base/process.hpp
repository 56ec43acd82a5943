#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace fabric_inspect {

struct ProgramResult {
  int start_error = 0;           // an errno value: ENOENT where the program is not on the PATH
  std::optional<int> exit_code;  // empty where it did not start, or was killed
  std::string out;
  std::string err;
};

/// Runs programs side by side, without a shell and with nothing on their standard input. One that outlasts the limit
/// or prints more than 64 MiB is killed, as are all when `stop` is requested. `environment` replaces this process's.
std::vector<ProgramResult> run_programs(const std::vector<std::vector<std::string>>& commands, Duration limit,
                                        const std::stop_token& stop = {},
                                        const std::optional<std::vector<std::string>>& environment = {});

/// Each as "NAME=VALUE".
std::vector<std::string> this_environment();

/// As exec() takes its arguments and its environment. The texts must outlast it.
std::vector<char*> null_terminated(std::vector<std::string>& texts);

}  // namespace fabric_inspect
