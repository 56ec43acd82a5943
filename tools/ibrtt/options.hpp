#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rtt/blame.hpp"
#include "rtt/control.hpp"
#include "rtt/test_plan.hpp"

namespace fabric_inspect::rtt {

enum class Mode : std::uint8_t { client, serve, loopback, matrix, topology };
constexpr auto words_of(Mode) { return words("HOST", "serve", "loopback", "matrix", "topology"); }

/// The command line, as given.
struct Options {
  Mode mode = Mode::client;
  std::optional<std::string> host;
  bool json = false;

  std::vector<verbs::Operation> operations;
  std::vector<std::uint32_t> sizes;
  std::optional<std::uint64_t> count;
  std::optional<double> duration;
  bool bandwidth = false;
  bool histogram = false;
  verbs::RouteWish route;
  std::optional<std::uint32_t> inline_bytes;

  std::optional<std::uint16_t> tcp_port;
  std::optional<std::string> listen_address;
  std::optional<std::string> secret_file;
  unsigned timeout_ms = 10'000;
  std::optional<double> wait;

  double idle = 300;
  double max_time = 600;
  std::uint32_t max_size = 64 << 20;

  std::optional<std::string> leader;
  std::optional<std::string> rail;
  bool cross_rail = false;
  std::optional<unsigned> rounds;
  std::optional<double> slow_factor;

  std::optional<std::string> xml;
};

/// Nothing where --help or --version was all that the user wanted. Throws InputError.
std::optional<Options> parse_options(int argc, const char* const* argv);

// With the defaults of the mode filled in. They throw InputError.
TestPlan plan_of(const Options& options);
Control control_of(const Options& options);
Tolerance tolerance_of(const Options& options);

}  // namespace fabric_inspect::rtt
