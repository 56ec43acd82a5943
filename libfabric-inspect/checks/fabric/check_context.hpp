// What every check of the fabric is given.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "checks/fabric/fabric_checks.hpp"
#include "checks/fabric/scope.hpp"
#include "model/shared_lids.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::checks {

/// Where a cabled port leads.
enum class LinkRole : std::uint8_t { host, up, down, level };

struct CheckContext {
  CheckContext(const Fabric& now, const Fabric* before, const FabricQuestion& question);

  const Fabric& fabric;
  const Fabric* earlier;  // an earlier reading of the same fabric, where there is one
  std::optional<LinkRate> expected_rate;
  const CheckRules& rules;
  Scope scope;
  topology::Tiers tiers;
  bool is_excerpt;  // a snapshot of some hosts or rails, so that what it lacks is not missing
  /// Links without those to aggregation nodes. `a` is the switch of a host's link, and else the lower switch.
  std::vector<Link> cables;

  LinkRole role(PortRef cabled) const;

  const Port* earlier_port(PortRef ref) const;
  /// What the port was cabled to then, as a port of `earlier`.
  std::optional<PortRef> earlier_peer(PortRef ref) const;

  /// The port's peer, or the other end of its cable if that is down and can be told.
  std::optional<PortRef> far_end(PortRef ref) const;

  /// Counters are read by LID, so those of a node that shares one may be another's.
  bool shares_a_lid(NodeIndex node) const { return shared_lids_.concerns(fabric.nodes[node]); }

  std::vector<PortRef> uplinks(NodeIndex of_switch) const;
  /// Whether a switch port without a known peer is meant for an uplink, going by the other switches of its tier.
  bool is_uplink_port(PortRef ref) const;

  /// "leaf01 port 3 <-> node01 mlx5_0 port 1", or the port alone where it has no peer.
  std::string ends(PortRef ref) const;

 private:
  std::map<std::pair<unsigned, PortNumber>, int> uplink_votes_;  // by tier and port number
  SharedLids shared_lids_;
  std::map<PortRef, PortRef> lost_cables_;
};

Place place_of(const Fabric& fabric, PortRef ref);

/// "gpu-a#-#" for gpu-a07-12. Hosts that are named alike are mostly built alike.
std::string name_family(std::string_view host);

/// The value that occurs most often; of equals, the greatest. There must be one.
template <class Value>
Value most_common(const std::map<Value, std::size_t>& counts) {
  auto best = counts.begin();
  for (auto each = best; each != counts.end(); ++each) {
    if (each->second >= best->second) best = each;
  }
  return best->first;
}

}  // namespace fabric_inspect::checks
