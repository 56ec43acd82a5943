// Between `ibdoctor launch` and the probe that it has started on a host.
//
//   probe     a connection, for each that it tried: through the launcher's output, which works where TCP does not
//   probe     arrival, with the same, over one that succeeded
//   launcher  inspect
//   probe     report
//   launcher  measure, and then all of rtt/matrix_messages.hpp; or it closes the connection
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rtt/matrix.hpp"

namespace fabric_inspect::launch {

/// One try to reach back.
struct Connection {
  static constexpr const char* kType = "connection";
  std::string host;
  bool is_by_name = false;
  std::optional<std::string> address;  // none where the name is not found
  std::optional<std::string> error;

  static void describe(auto& self, auto field) {
    field("host", self.host);
    field("is_by_name", self.is_by_name);
    field("address", self.address);
    field("error", self.error);
  }
};

struct Arrival {
  static constexpr const char* kType = "arrival";
  std::string host;
  std::vector<Connection> connections;

  static void describe(auto& self, auto field) {
    field("host", self.host);
    field("connections", self.connections);
  }
};

struct Inspect {
  static constexpr const char* kType = "inspect";
  std::string sysfs;
  std::optional<std::string> expected_rate;

  static void describe(auto& self, auto field) {
    field("sysfs", self.sysfs);
    field("expected_rate", self.expected_rate);
  }
};

struct Report {
  static constexpr const char* kType = "report";
  std::string line;  // of `ibdoctor host --json`

  static void describe(auto& self, auto field) { field("line", self.line); }
};

struct Measure {
  static constexpr const char* kType = "measure";
  unsigned rank = 0;
  unsigned size = 0;
  std::uint32_t timeout_ms = 0;
  std::optional<std::string> rail;

  static void describe(auto& self, auto field) {
    field("rank", self.rank);
    field("size", self.size);
    field("patience_ms", self.timeout_ms);
    field("rail", self.rail);
  }

  /// A few small sends, with enough partners to tell which end of a pair is at fault.
  rtt::MatrixOptions matrix() const {
    return {
        .launch = {.rank = rank, .size = size},
        .control = {.timeout = std::chrono::milliseconds(timeout_ms), .wait = std::chrono::hours(1)},
        .plan = {.round_trips = {{verbs::Operation::send, 8}}, .count = 10, .budget = std::chrono::milliseconds(20)},
        .rail = rail,
        .rounds = 3};
  }
};

}  // namespace fabric_inspect::launch
