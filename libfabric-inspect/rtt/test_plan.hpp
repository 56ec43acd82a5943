// What to measure between two ends, and what came of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rtt/statistics.hpp"
#include "verbs/address_vector.hpp"
#include "verbs/failure.hpp"
#include "verbs/operation.hpp"

namespace fabric_inspect::rtt {

struct Test {
  verbs::Operation operation = verbs::Operation::send;
  std::uint32_t bytes = 0;
};

struct TestPlan {
  std::vector<Test> round_trips;
  std::uint64_t count = 0;         // of round trips in each test
  std::optional<Duration> budget;  // which ends such a test early
  std::vector<Test> streams;
  Duration stream_duration{};
  verbs::RouteWish route;
  std::optional<std::uint32_t> inline_bytes;
};

/// What was chosen.
struct Setup {
  std::string near_host;
  std::string far_host;
  verbs::AddressVector route;
  std::uint32_t inline_bytes = 0;
  std::optional<unsigned> near_cpu;
  std::optional<unsigned> far_cpu;

  bool shares_cpu() const { return near_host == far_host && near_cpu && near_cpu == far_cpu; }
};

struct RoundTrips {
  Test test;
  Distribution times;
};

struct Bandwidth {
  Test test;
  std::uint64_t messages = 0;
  Duration elapsed{};

  double bytes_per_second() const { return static_cast<double>(messages) * test.bytes / to_seconds(elapsed); }
};

struct Measurements {
  Setup setup;
  std::vector<RoundTrips> round_trips;
  std::vector<Bandwidth> streams;
  std::optional<verbs::Problem> problem;  // what ended the plan early
};

}  // namespace fabric_inspect::rtt
