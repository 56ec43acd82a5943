// How each attribute and register has fared.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capture/observer.hpp"

namespace fabric_inspect::capture {

/// An attribute, or a register with its page or group.
struct Question {
  mad::Class mgmt_class;
  std::uint16_t attribute = 0;
  std::optional<mad::Register> which;

  friend auto operator<=>(const Question&, const Question&) = default;
};

/// As the specification or the vendor's tables have it: "PortCountersExtended", "PDDR page 3".
std::string name_of(const Question& question);

struct Outcomes {
  std::size_t asked = 0;
  std::size_t answered = 0;
  std::size_t refused = 0;     // with any status, busy included
  std::size_t mismatched = 0;  // short, or of another attribute, port, page or group than was asked
  std::set<std::uint16_t> statuses;
  std::vector<Duration> delays;  // of all three

  std::size_t silent() const { return asked - delays.size(); }
};

class Tally final : public Observer {
 public:
  using Table = std::map<Question, Outcomes>;

  void on_sent(const SentRequest& sent) override;
  void on_received(const mad::Received& received, Instant at, const SentRequest* sent) override;

  /// All since the last call, while no request is in flight.
  Table take();

 private:
  Table table_;
};

}  // namespace fabric_inspect::capture
