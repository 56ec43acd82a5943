// The timed loops. They allocate nothing, and make no system call unless a wait grows long.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "base/time.hpp"
#include "verbs/operation.hpp"

namespace fabric_inspect::verbs {

class QueuePair;

/// What ends a wait.
struct WaitLimits {
  Duration timeout{};                // for one message, after which a Failure is thrown
  std::function<bool()> peer_spoke;  // on the control connection, or closed it; Interrupted is then thrown
  bool shares_cpu = false;           // with another poller, which cannot answer unless this one yields
};

struct Interrupted {};

/// Fills `times` with one full round trip each, and returns how many: at least one, and no more once `budget` is spent.
/// For a send or a write, the other end runs echo().
std::size_t time_round_trips(QueuePair& pair, Operation operation, std::size_t bytes, std::span<Duration> times,
                             Duration budget, const WaitLimits& limits);

/// Sends back each send or write, until the peer speaks or the deadline has passed. The buffer starts zeroed.
void echo(QueuePair& pair, Operation operation, std::size_t bytes, Instant deadline, const WaitLimits& limits);

/// One write or read, to its completion.
void transfer(QueuePair& pair, Operation operation, std::size_t bytes, const WaitLimits& limits);

struct Streamed {
  std::uint64_t messages = 0;
  Duration elapsed{};
};

/// Keeps the send queue full of writes or reads for so long, then drains it.
Streamed stream(QueuePair& pair, Operation operation, std::size_t bytes, Duration duration, const WaitLimits& limits);

}  // namespace fabric_inspect::verbs
