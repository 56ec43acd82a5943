// Each rank has one connection, to the leader, which passes a pair's session on between its two ends.
//
//   rank    join
//   then for each step: leader rest, or: leader assign, the session, rank done
//   leader  finish
#pragma once

#include "rtt/job.hpp"
#include "rtt/session_messages.hpp"

namespace fabric_inspect::rtt {

template <>
struct Fields<MemberPort> {
  static void describe(auto& self, auto field) {
    field("name", self.name);
    field("link_layer", self.link_layer);
    field("is_active", self.is_active);
  }
};

struct Join {
  static constexpr const char* kType = "join";
  unsigned rank = 0;
  unsigned size = 0;
  std::string job;
  std::string host;
  std::vector<MemberPort> ports;
  std::optional<Problem> problem;
  static void describe(auto& self, auto field) {
    field("rank", self.rank);
    field("size", self.size);
    field("job", self.job);
    field("host", self.host);
    field("ports", self.ports);
    field("problem", self.problem);
  }
};

struct Assign {
  static constexpr const char* kType = "assign";
  bool is_origin = false;
  verbs::PortName port;
  std::string partner;  // for messages
  unsigned seat = 0;
  unsigned seats = 1;
  static void describe(auto& self, auto field) {
    field("is_origin", self.is_origin);
    field("port", self.port);
    field("partner", self.partner);
    field("seat", self.seat);
    field("seats", self.seats);
  }
};

struct Done {
  static constexpr const char* kType = "done";
  Figures figures;
  std::optional<Problem> problem;  // never one that it only heard of from its partner
  static void describe(auto& self, auto field) {
    field("round_trip_ns", self.figures.round_trip_ns);
    field("p99_ns", self.figures.p99_ns);
    field("bytes_per_second", self.figures.bytes_per_second);
    field("link_bytes_per_second", self.figures.link_bytes_per_second);
    field("problem", self.problem);
  }
};

/// Shows a rank without a partner that the leader lives.
struct Rest : Bare {
  static constexpr const char* kType = "rest";
};

/// Ends a rank's part: all is done, or it has no place in this job.
struct Finish {
  static constexpr const char* kType = "finish";
  std::optional<std::string> refusal;
  static void describe(auto& self, auto field) { field("refusal", self.refusal); }
};

}  // namespace fabric_inspect::rtt
