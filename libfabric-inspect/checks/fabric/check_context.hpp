// What every check of the fabric is given.
#pragma once

#include <array>
#include <map>
#include <memory>

#include "checks/fabric/fabric_checks.hpp"
#include "checks/fabric/lost_switches.hpp"
#include "checks/fabric/rails.hpp"
#include "checks/fabric/reading_census.hpp"
#include "checks/rules.hpp"
#include "diff/plan/cabling_plan.hpp"
#include "model/counters.hpp"
#include "topology/last_peers.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::checks {

/// Where a cabled port leads.
enum class LinkRole : std::uint8_t { host, up, down, level };

inline constexpr std::string_view kOnlyAPart = "the file holds only a part of the fabric";

struct CheckContext {
  CheckContext(const Evidence& evidence, const FabricQuestion& asked);

  const Observation& now;
  const Fabric& fabric;
  std::vector<const Observation*> earlier;  // as in Evidence
  const Fabric& lost;                       // the cables that are gone, and the nodes at their ends
  const FabricQuestion& question;
  const diff::CablingPlan* plan;  // may be null
  diff::PlanCheck plan_check;
  const CheckRules& rules;
  ReadingCensus census;
  ReadingKinds held;  // the readings of which there is any

  Scope scope;
  topology::Tiers tiers;
  bool is_excerpt;  // a snapshot of some hosts or rails, so that what it lacks is not missing
  /// Links without those inside a switch. `a` is the switch of a host's link, and else the lower switch. A host that
  /// looks at itself sees one end alone, which is then both.
  std::vector<Link> cables;
  LostSwitches lost_switches;
  /// The shortest time between the two readings of any port.
  std::optional<Duration> watched;

  LinkRole role(PortRef cabled) const;
  /// Made when it is first asked for.
  const HostMap& host_map() const;

  /// There are none where they may be another node's: counters are read by LID.
  bool has_counters(PortRef port) const { return readings_[index_of(port)].is_read; }
  std::optional<CounterReading> counters(PortRef port) const {
    return has_counters(port) ? now.counters(port) : std::nullopt;
  }
  bool has_earlier_counters(PortRef port) const { return readings_[index_of(port)].earlier != PortReadings::kNone; }
  std::optional<CounterReading> earlier_counters(PortRef port) const;
  /// Whether any error counter is above 0, which for most ports none is.
  bool has_errors(PortRef port) const { return readings_[index_of(port)].has_errors; }

  /// The same with only the time between a file's own two sweeps, where the earlier reading is older than those.
  std::optional<CheckContext> within_own_sweeps() const;

  /// What a port without a peer was last cabled to, as a port of `lost`.
  std::optional<PortRef> last_peer(PortRef ref) const { return last_peers_.of(fabric.key(ref)); }
  /// The port's peer, or the other end of its cable if that is down and can be told.
  std::optional<PortRef> far_end(PortRef ref) const;

  std::vector<PortRef> uplinks(NodeIndex of_switch) const;
  /// Whether a switch port without a known peer is meant for an uplink, going by the other switches of its tier.
  bool is_uplink_port(PortRef ref) const;
  /// The same for a link to any switch. The ports of a spine do not face hosts.
  bool faces_a_switch(PortRef ref) const;

  /// "leaf01 port 3 <-> node01 mlx5_0 port 1", or the port alone where it has no peer.
  std::string ends(PortRef ref) const;

  /// Skipped for want of something that no dump holds, or else for this reason.
  Skipped skipped(SkipCause cause, std::string detail) const;

 private:
  struct PortReadings {
    static constexpr std::uint16_t kNone = UINT16_MAX, kOwnSweep = kNone - 1;
    std::uint16_t earlier = kNone;  // the first observation that read the port before now
    bool is_read = false;
    bool has_errors = false;
  };
  /// Of the cables at one port number in one tier, by role.
  using Votes = std::array<unsigned, 4>;

  std::size_t index_of(PortRef port) const { return first_readings_[port.node] + port.port; }
  void find_cables();
  void find_readings();
  Votes votes_at(PortRef ref) const;
  bool is_among_hosts_ports(PortRef ref) const;

  const topology::LastPeers& last_peers_;
  std::vector<std::size_t> first_readings_;  // by node
  std::vector<PortReadings> readings_;
  std::vector<std::array<Votes, 256>> votes_;  // by tier and port number
  std::map<PortRef, PortRef> lost_cables_;
  mutable std::shared_ptr<const HostMap> host_map_;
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
