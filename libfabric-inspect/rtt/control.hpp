#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace fabric_inspect::rtt {

/// How ends find and trust each other.
struct Control {
  std::uint16_t tcp_port = 0;
  std::optional<std::string> listen_address;
  std::optional<std::string> secret;
  Duration timeout{};  // for any one message, over TCP or verbs
  Duration wait{};     // for a server, or the ranks of a job, to start
};

/// Receives a line for the user: the library does not print.
using Log = std::function<void(const std::string&)>;

}  // namespace fabric_inspect::rtt
