// The process that `ibdoctor launch` starts on each host.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace fabric_inspect::launch {

struct ProbeOrder {
  std::uint16_t port = 0;
  Duration lifetime{};
  Duration timeout{};  // for a connection
  std::string name;    // of the host that started it
  std::vector<std::string> addresses;
};

/// As one argument.
std::string to_string(const ProbeOrder& order);
/// Throws InputError.
ProbeOrder parse_probe_order(std::string_view text);

/// Reaches back, and does as it is told. `print` gets whole lines for the launcher's output. The process dies of
/// SIGALRM at the end of the order's lifetime.
void run_probe(const ProbeOrder& order, const std::function<void(const std::string&)>& print);

}  // namespace fabric_inspect::launch
