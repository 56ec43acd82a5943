// Switches that were seen once and that the fabric no longer has, with the hosts that went with them.
#pragma once

#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::checks {

/// Lost switches that were cabled together, and so have one cause.
struct LostPart {
  std::vector<std::string> switches;
  std::vector<std::string> hosts;    // that had an adapter on them, which is lost too
  std::size_t unnamed_adapters = 0;  // likewise
  std::size_t links = 0;             // that led to them from what is left
  bool is_cut_off = true;            // every one of those is down; else they may be silent, or replaced

  bool has_adapters() const { return !hosts.empty() || unnamed_adapters > 0; }
  /// "node[01-04] and 1 unnamed adapter".
  std::string describe_adapters() const;
};

class LostSwitches {
 public:
  LostSwitches() = default;
  /// `lost` is LastPeers::lost().
  LostSwitches(const Fabric& fabric, const Fabric& lost);

  /// The part that a port of the fabric once led to, or null.
  const LostPart* behind(PortKey at) const;
  /// The part that is cut off with an adapter of the host, or null.
  const LostPart* cut_off_with(const std::string& host) const;

 private:
  void gather_part(const Fabric& fabric, const Fabric& lost, NodeIndex first, std::vector<bool>& is_gathered);

  std::vector<LostPart> parts_;
  std::map<PortKey, std::size_t> part_behind_;
  std::map<std::string, std::size_t> part_of_host_;
};

}  // namespace fabric_inspect::checks
