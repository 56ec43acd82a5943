#pragma once

#include <cstdint>
#include <string>

#include "base/error.hpp"
#include "base/words.hpp"

namespace fabric_inspect::verbs {

enum class Trouble : std::uint8_t {
  // Of one host alone:
  no_device,
  port_not_active,
  locked_memory,
  device_error,
  // Of two ends, or of what lies between them:
  mismatch,
  unreachable,
  retries_exceeded,
  timeout,
  payload_corrupt,
  peer_gone,
  refused,
  protocol,
};
constexpr auto words_of(Trouble) {
  return words("no_device", "port_not_active", "locked_memory", "device_error", "mismatch", "unreachable",
               "retries_exceeded", "timeout", "payload_corrupt", "peer_gone", "refused", "protocol");
}

constexpr bool is_one_hosts(Trouble trouble) { return trouble <= Trouble::device_error; }

/// A Failure as data, for a report or a message.
struct Problem {
  Trouble cause = Trouble::device_error;
  std::string detail;
};

/// Why a measurement cannot be made.
struct Failure : AccessError {
  Failure(Trouble kind, const std::string& cause, const std::string& remedy = {})
      : AccessError(cause, remedy), trouble(kind) {}
  Problem problem() const { return {trouble, what()}; }

  Trouble trouble;
};

}  // namespace fabric_inspect::verbs
