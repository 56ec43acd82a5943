#include "verbs/loops.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>

#include "base/file.hpp"
#include "verbs/failure.hpp"
#include "verbs/queue_pair.hpp"

namespace fabric_inspect::verbs {
namespace {

using namespace std::chrono_literals;

/// An answer proves that a ping arrived, so completions serve only to free the send queue.
constexpr unsigned kSignalEvery = 16;

Instant read_clock() { return std::chrono::steady_clock::now(); }

/// Busy polling that still ends. Only a wait of thousands of spins reads the clock.
class Spinner {
 public:
  Spinner(QueuePair& pair, const WaitLimits& limits, Instant deadline = Instant::max())
      : pair_(pair), limits_(limits), deadline_(deadline), spins_between_looks_(limits.shares_cpu ? 16 : 1 << 14) {}

  void until(auto done) {
    for (bool is_first_look = true;; is_first_look = false) {
      for (unsigned spins = spins_between_looks_; spins > 0; --spins) {
        if (done()) return;
      }
      look_around(is_first_look);
    }
  }

  void until_outstanding(std::uint64_t most) {
    if (pair_.outstanding() <= most) return;
    until([&] {
      pair_.poll();
      return pair_.outstanding() <= most;
    });
  }

  void until_received(std::uint64_t count) {
    until([&] {
      pair_.poll();
      return pair_.received() >= count;
    });
  }

  /// Adapters place a write's last byte last, unless its memory was registered for relaxed ordering.
  void until_written(std::uint8_t& byte, std::uint8_t mark) {
    until([&] { return std::atomic_ref(byte).load(std::memory_order_acquire) == mark; });
  }

 private:
  [[gnu::noinline]] void look_around(bool is_first_look) {
    if (limits_.shares_cpu) ::sched_yield();
    const Instant now = read_clock();
    if (is_first_look) waiting_since_ = last_listened_ = now;
    if (now - last_listened_ < 2ms) return;
    last_listened_ = now;
    pair_.poll();  // a wait for a write sees no errors otherwise
    if (now > deadline_ || limits_.peer_spoke()) throw Interrupted{};
    if (now - waiting_since_ > limits_.timeout) {
      throw Failure(Trouble::timeout, "nothing came from the peer for " + describe_duration(limits_.timeout),
                    "check that it still runs, or raise --timeout");
    }
  }

  QueuePair& pair_;
  const WaitLimits& limits_;
  Instant deadline_;
  unsigned spins_between_looks_;
  Instant waiting_since_;
  Instant last_listened_;
};

/// The housekeeping follows the post, so that it happens while the message is on its way.
void post_ping(QueuePair& pair, Spinner& spin) {
  pair.post((pair.posted() + 1) % kSignalEvery == 0);
  spin.until_outstanding(2 * kSignalEvery);
}

/// One clock read ends a round trip and starts the next.
std::size_t time_each(std::span<Duration> times, Duration budget, auto round_trip) {
  Instant before = read_clock();
  const Instant start = before;
  std::size_t count = 0;
  while (count < times.size()) {
    round_trip();
    const Instant after = read_clock();
    times[count++] = after - before;
    before = after;
    if (after - start > budget) break;
  }
  return count;
}

/// Never the same twice in a row, and never the 0 that the buffer starts with.
std::uint8_t next_mark(std::uint8_t mark) { return static_cast<std::uint8_t>((mark + 2) | 1); }

}  // namespace

std::size_t time_round_trips(QueuePair& pair, Operation operation, std::size_t bytes, std::span<Duration> times,
                             Duration budget, const WaitLimits& limits) {
  pair.aim(operation, bytes);
  Spinner spin(pair, limits);
  if (operation == Operation::send) {
    return time_each(times, budget, [&, expected = pair.received()]() mutable {
      post_ping(pair, spin);
      pair.post_receive();
      spin.until_received(++expected);
    });
  }
  if (operation == Operation::write) {
    std::uint8_t& ping = pair.outgoing()[bytes - 1];
    std::uint8_t& pong = pair.incoming()[bytes - 1];
    return time_each(times, budget, [&, mark = pong]() mutable {
      ping = mark = next_mark(mark);
      post_ping(pair, spin);
      spin.until_written(pong, mark);
    });
  }
  return time_each(times, budget, [&] {
    pair.post(true);
    spin.until_outstanding(0);
  });
}

void echo(QueuePair& pair, Operation operation, std::size_t bytes, Instant deadline, const WaitLimits& limits) try {
  pair.aim(operation, bytes);
  Spinner spin(pair, limits, deadline);
  std::uint8_t& last_byte = pair.incoming()[bytes - 1];
  std::uint8_t mark = 0;
  // A peer that never pauses would keep the spinner from seeing the deadline.
  for (std::uint64_t count = pair.received() + 1; count % 1024 != 0 || read_clock() < deadline; ++count) {
    if (operation == Operation::send) {
      spin.until_received(count);
      post_ping(pair, spin);
      pair.post_receive();
    } else {
      spin.until_written(last_byte, mark = next_mark(mark));
      post_ping(pair, spin);
    }
  }
} catch (const Interrupted&) {
  // Its ordinary end.
}

void transfer(QueuePair& pair, Operation operation, std::size_t bytes, const WaitLimits& limits) {
  pair.aim(operation, bytes);
  pair.post(true);
  Spinner(pair, limits).until_outstanding(0);
}

Streamed stream(QueuePair& pair, Operation operation, std::size_t bytes, Duration duration, const WaitLimits& limits) {
  // Enough to fill any link, and little enough to drain soon on a slow one.
  const std::size_t window = std::clamp<std::size_t>(8 * kMebibyte / bytes, 2, QueuePair::kSendDepth);
  const std::size_t batch = std::max<std::size_t>(window / 8, 1);
  transfer(pair, operation, bytes, limits);

  Spinner spin(pair, limits);
  const std::uint64_t posted_before = pair.posted();
  const Instant start = read_clock();
  do {
    spin.until_outstanding(window - batch);
    for (std::size_t i = 1; i <= batch; ++i) pair.post(i == batch);
  } while (read_clock() - start < duration);
  spin.until_outstanding(0);
  return {pair.posted() - posted_before, read_clock() - start};
}

}  // namespace fabric_inspect::verbs
