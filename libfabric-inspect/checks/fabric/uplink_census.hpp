// A switch is compared only with those that hang below mostly the same switches, so that a pod of another design, or a
// management leaf, is not blamed for being different.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "checks/fabric/check_context.hpp"

namespace fabric_inspect::checks {

/// What a switch lacks beside comparable switches.
struct UplinkShortfall {
  std::size_t has;
  std::size_t due;
  std::size_t witnesses;          // like switches that have all
  std::vector<NodeIndex> uppers;  // to which most of those have more cables
  std::vector<PortNumber> ports;  // without a link, on which most of those have an uplink
  bool is_by_design;
};

class UplinkCensus {
 public:
  explicit UplinkCensus(const CheckContext& context);

  std::optional<UplinkShortfall> shortfall(NodeIndex lower) const;

 private:
  struct Upper {
    NodeIndex node;
    std::uint32_t cables;
  };

  /// Whether any switch of its tier has more uplinks than it can have.
  bool may_be_short(NodeIndex lower) const;
  /// With the switch itself.
  std::vector<NodeIndex> like_switches(NodeIndex lower) const;
  /// Ports behind which an uplink may hide.
  std::size_t count_unexplored(NodeIndex lower) const;
  bool is_even(NodeIndex lower) const;
  std::vector<NodeIndex> lacking_uppers(NodeIndex lower, const std::vector<NodeIndex>& models) const;
  std::vector<PortNumber> idle_ports(NodeIndex lower, const std::vector<NodeIndex>& models) const;

  const CheckContext& context_;
  std::vector<std::size_t> totals_;  // by node
  std::vector<std::size_t> most_;    // by tier: the highest total
  // Only where some switch has fewer than that. By node:
  std::vector<std::vector<Upper>> uppers_;  // in order
  std::vector<std::vector<NodeIndex>> lowers_;
};

}  // namespace fabric_inspect::checks
