#include "base/error.hpp"
#include "ibrtt/options.hpp"
#include "rtt/handshake.hpp"

namespace fabric_inspect::rtt {
namespace {

using verbs::Operation;

constexpr std::uint32_t kPingSize = 8;
constexpr std::uint32_t kStreamSize = 64 << 10;
// Two, so that a server that was left running does not stop a job.
constexpr std::uint16_t kServerPort = 18525;
constexpr std::uint16_t kLeaderPort = 18526;

std::vector<Test> tests_of(const std::vector<Operation>& operations, const std::vector<std::uint32_t>& sizes,
                           std::uint32_t usual_size) {
  std::vector<Test> tests;
  for (const Operation operation : operations) {
    for (const std::uint32_t bytes : sizes.empty() ? std::vector{usual_size} : sizes)
      tests.push_back({operation, bytes});
  }
  return tests;
}

}  // namespace

TestPlan plan_of(const Options& options) {
  const bool is_matrix = options.mode == Mode::matrix;
  if (is_matrix && (options.operations.size() > 1 || options.sizes.size() > 1)) {
    throw InputError("'ibrtt matrix' compares hosts at one operation and one size", "sweep with 'ibrtt HOST'");
  }
  std::vector<Operation> timed = options.operations;
  if (timed.empty())
    timed = is_matrix ? std::vector{Operation::send} : std::vector{Operation::send, Operation::write, Operation::read};
  // In a matrix, writes and reads between them load both directions of every pair.
  std::vector<Operation> streamed = is_matrix ? std::vector{Operation::write, Operation::read} : timed;
  std::erase(streamed, Operation::send);
  if (options.bandwidth && streamed.empty()) {
    throw InputError("--bandwidth streams writes and reads, not sends", "add one of them to --operation");
  }

  const Duration duration = from_seconds(options.duration.value_or(is_matrix ? 0.25 : 1));
  const bool counts_exactly = options.count && !options.duration && !is_matrix;
  return {.round_trips = tests_of(timed, options.sizes, kPingSize),
          .count = options.count.value_or(10'000),
          .budget = counts_exactly ? std::nullopt : std::optional(duration),
          .streams = options.bandwidth ? tests_of(streamed, options.sizes, kStreamSize) : std::vector<Test>{},
          .stream_duration = duration,
          .route = options.route,
          .inline_bytes = options.inline_bytes};
}

Control control_of(const Options& options) {
  const bool is_matrix = options.mode == Mode::matrix;
  if (options.tcp_port == 0 && options.mode != Mode::serve) {
    throw InputError("--tcp-port: only 'ibrtt serve' takes 0, for any free port");
  }
  return {.tcp_port = options.tcp_port.value_or(is_matrix ? kLeaderPort : kServerPort),
          .listen_address = options.listen_address,
          .secret = read_secret(options.secret_file),
          .timeout = std::chrono::milliseconds(options.timeout_ms),
          .wait = from_seconds(options.wait.value_or(is_matrix ? 60 : 0))};
}

Tolerance tolerance_of(const Options& options) {
  return options.slow_factor ? Tolerance{*options.slow_factor, *options.slow_factor} : Tolerance{};
}

}  // namespace fabric_inspect::rtt
