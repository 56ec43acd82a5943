// The ranks of a matrix run, and what was measured between them: plain values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "verbs/failure.hpp"
#include "verbs/port.hpp"

namespace fabric_inspect::rtt {

struct MemberPort {
  verbs::PortName name;
  host::LinkLayer link_layer = host::LinkLayer::infiniband;
  bool is_active = false;
  friend auto operator<=>(const MemberPort&, const MemberPort&) = default;
};

enum class Presence : std::uint8_t { absent, present, died, silent };
constexpr auto words_of(Presence) { return words("absent", "present", "died", "silent"); }

/// One rank.
struct Member {
  Presence presence = Presence::absent;
  std::optional<std::string> host;
  std::vector<MemberPort> ports;
  std::optional<verbs::Problem> problem;  // why it can measure nothing
};

/// The adapters that play one part on every host.
struct Rail {
  verbs::PortName name;  // what most hosts call theirs
  host::LinkLayer link_layer = host::LinkLayer::infiniband;
  std::vector<std::optional<verbs::PortName>> ports;  // by rank
};

/// One rank's adapter.
struct End {
  unsigned rank = 0;
  unsigned rail = 0;
  friend auto operator<=>(const End&, const End&) = default;
};

struct Pair {
  End origin;
  End echo;
  friend auto operator<=>(const Pair&, const Pair&) = default;
};

struct Figures {
  std::optional<double> round_trip_ns;  // the median
  std::optional<double> p99_ns;
  std::optional<double> bytes_per_second;  // in the slower direction
  std::optional<double> link_bytes_per_second;
};

struct Outcome {
  Pair pair;
  Figures figures;
  std::optional<verbs::Problem> problem;
  std::optional<End> culprit;  // where the problem is one host's own
  bool is_repeated = false;    // it seemed slow, and has the better figures of two measurements
};

struct Job {
  std::vector<Member> members;  // by rank
  std::vector<Rail> rails;
  std::vector<Outcome> outcomes;
};

}  // namespace fabric_inspect::rtt
