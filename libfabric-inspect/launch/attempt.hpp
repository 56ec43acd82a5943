// What came of starting probes in one way: plain values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "launch/launchers.hpp"
#include "launch/messages.hpp"

namespace fabric_inspect::launch {

struct ProbedHost {
  std::string name;
  std::size_t call = 0;  // that was to start it
  bool has_started = false;
  bool lacks_probe = false;  // a shell ran, and ibdoctor did not
  std::vector<Connection> connections;
  std::optional<std::string> report;
};

struct CallResult {
  std::vector<std::string> words;  // the first lines that the launcher itself printed
  std::optional<int> exit_status;  // empty where it had to be ended
};

struct Attempt {
  Method method;
  std::vector<ProbedHost> hosts;
  std::vector<CallResult> calls;
  std::uint16_t port = 0;
  Duration timeout{};

  std::size_t started() const { return std::ranges::count(hosts, true, &ProbedHost::has_started); }
  bool has_started_all() const { return started() == hosts.size(); }
};

}  // namespace fabric_inspect::launch
