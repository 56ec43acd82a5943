// A reboot takes a node's links down and clears its own counters, so only the far ends remember it: as a link-down,
// with discards, and on some models with a burst of errors.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "checks/fabric/check_context.hpp"
#include "checks/fabric/counter_evidence.hpp"

namespace fabric_inspect::checks {

class RebootCounts {
 public:
  explicit RebootCounts(const CheckContext& context);

  /// The largest of a cable's totals, less what reboots explain.
  std::uint64_t unexplained(const Tally& totals) const;
  /// The same for a switch port whose host may be switched off.
  std::uint64_t unexplained_at_down_port(PortRef port, const Tally& totals) const;

 private:
  std::uint64_t link_downs(PortRef port) const;
  /// How many more a port has than its peer.
  std::uint64_t excess_link_downs(PortRef port) const;
  /// Of the node at the far end of a port.
  std::uint64_t reboots_seen_at(PortRef port) const;
  std::uint64_t most_reboots() const;
  std::uint64_t beyond(std::uint64_t reboots, const Count& count) const;

  const CheckContext& context_;
  std::uint64_t usual_reboots_ = 0;
  std::map<NodeIndex, std::uint64_t> switch_reboots_;  // what most of each one's links remember
  /// Where enough hosts have rebooted to tell, what that leaves in most of their switch ports.
  std::optional<std::uint64_t> usual_symbol_errors_;
};

}  // namespace fabric_inspect::checks
