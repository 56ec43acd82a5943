// What the checks have to go on, and what they lack.
#pragma once

#include "checks/fabric/check_context.hpp"
#include "checks/fabric/fabric_checks.hpp"

namespace fabric_inspect::checks {

class Inputs {
 public:
  explicit Inputs(const CheckContext& context);

  /// Why a check with this need cannot do all its work; nothing where it can.
  std::optional<Skipped> lack(Needs needs) const;

  /// The shortest time between the two readings of any port.
  std::optional<Duration> watched() const { return watched_; }

  /// What the chosen checks need of the scope, and have only for other parts of it, or asked for in vain.
  std::vector<std::string> unseen(const FabricQuestion& question) const;

 private:
  std::optional<Cause> table_missing(const Node& of_switch) const;

  const CheckContext& context_;
  std::vector<std::uint16_t> blocks_;  // of a forwarding table, that the scope needs
  bool has_port_states_ = false;
  bool has_counters_ = false;
  bool has_routes_ = false;
  bool has_partitions_ = false;
  bool has_firmware_ = false;
  bool asked_for_firmware_ = false;
  std::optional<Duration> watched_;
};

}  // namespace fabric_inspect::checks
