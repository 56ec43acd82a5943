// What the timed loops do in a round trip, and what that costs, on a device that takes no time. Prints JSON.
//
//   loop-profile [ROUND_TRIPS]
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

#include "rtt/memory_device.hpp"
#include "support/verbs_ports.hpp"
#include "verbs/loops.hpp"
#include "verbs/queue_pair.hpp"

namespace {

std::uint64_t clock_reads = 0;
std::uint64_t allocations = 0;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto real = reinterpret_cast<decltype(&clock_gettime)>(::dlsym(RTLD_NEXT, "clock_gettime"));
  ++clock_reads;
  return real(clock, time);
}

extern "C" void* __libc_malloc(std::size_t bytes);
extern "C" void* malloc(std::size_t bytes) noexcept {
  ++allocations;
  return __libc_malloc(bytes);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace fabric_inspect::verbs {
namespace {

using namespace std::chrono_literals;

void profile(Operation operation, std::size_t count) {
  const Side side{"this host", {test::infiniband_port("memory0", 1)}};
  QueuePair pair(choose_route(side, side, {}, 10s), QueuePair::Role::origin, 8, std::nullopt);
  pair.connect(pair.contact());  // each ping is its own answer
  const WaitLimits watch{10s, [] { return false; }};
  std::vector<Duration> times(count);
  time_round_trips(pair, operation, 8, times, Duration::max(), watch);

  test::MemoryDevice& device = test::memory_device() = {};
  clock_reads = allocations = 0;
  time_round_trips(pair, operation, 8, times, Duration::max(), watch);
  const auto [reads, allocated] = std::pair(clock_reads, allocations);
  std::ranges::sort(times);
  fmt::print(R"({{"operation": "{}", "round_trips": {}, "posts": {}, "receive_posts": {}, "polls": {}, )"
             R"("clock_reads": {}, "allocations": {}, "median_ns": {}}})"
             "\n",
             word(operation), count, device.posts, device.receive_posts, device.polls, reads, allocated,
             times[count / 2].count());
}

}  // namespace
}  // namespace fabric_inspect::verbs

int main(int argc, char** argv) try {
  using namespace fabric_inspect;
  const std::size_t count = argc > 1 ? std::max(std::stoul(argv[1]), 1UL) : 1'600'000;
  for (const auto operation : values_of<verbs::Operation>()) verbs::profile(operation, count);
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
