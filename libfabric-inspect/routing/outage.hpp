// A fabric with some switches or cables out of service: switches in tiers, and the hosts that each one serves.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::routing {

using SwitchNumber = std::uint32_t;
using HostNumber = std::uint32_t;

struct OutageGraph {
  struct Uplink {
    SwitchNumber to = 0;
    unsigned cables = 0;
  };
  struct Switch {
    NodeIndex node = 0;
    unsigned tier = 0;
    std::vector<Uplink> above;
    std::vector<Uplink> beside;  // in its own tier, and only where the fabric is no tree
    std::vector<SwitchNumber> below;
    std::vector<SwitchNumber> neighbours;  // of any tier, its own too
    std::vector<unsigned> cables;          // to each of those
    std::vector<HostNumber> hosts;         // in order
  };
  /// An adapter that names no host counts as a host of its own, and so does a router.
  struct Host {
    std::optional<std::string> name;  // one that a Slurm list can hold
    NodeIndex adapter = 0;
    std::vector<SwitchNumber> switches;
  };

  explicit OutageGraph(const Fabric& fabric);

  std::vector<Switch> switches;  // lowest tier first
  std::vector<Host> hosts;
  std::vector<std::optional<SwitchNumber>> number_of;  // by node index
  std::vector<std::optional<HostNumber>> host_of;      // the same

  /// The switches that carry a master subnet manager, in themselves or on a host.
  std::vector<SwitchNumber> managers;
  /// The switch that carries the machine from which the fabric was seen.
  std::optional<SwitchNumber> own;
};

/// Some switches that go down together, and the hosts to drain for it.
struct Removal {
  std::vector<SwitchNumber> switches;
  std::vector<HostNumber> hosts;
  std::size_t most_for_one_switch = 0;  // of those hosts
};

/// The state of a fabric during a wave of reboots, or with some ports disabled. Removals leave in the reverse of the
/// order in which they came, and must outlive their stay.
class Outage {
 public:
  struct UplinkLoss {
    unsigned cables = 0;
    unsigned cables_lost = 0;
    unsigned neighbours_lost = 0;
    unsigned neighbours = 0;
  };

  explicit Outage(const OutageGraph& graph);

  void push(const Removal& removal);
  void pop();
  /// One of the cables between two switches, for as long as this outage lasts.
  void cut_cable(SwitchNumber a, SwitchNumber b);

  const std::vector<const Removal*>& removals() const { return removals_; }
  bool is_down(SwitchNumber number) const { return is_down_[number] != 0; }
  /// Whether a switch still has a link to this neighbour.
  bool joins(SwitchNumber from, SwitchNumber to) const {
    return !is_down(to) && (cuts_.empty() || !is_severed(from, to));
  }
  /// Where the fabric is no tree, the links to a switch's neighbours count.
  UplinkLoss uplink_loss(SwitchNumber number) const;
  bool is_drained(HostNumber host) const { return reasons_to_drain_[host] != 0; }
  std::size_t drained() const { return drained_; }
  /// How many of a switch's hosts are not drained.
  unsigned staying_on(SwitchNumber number) const { return staying_[number]; }

 private:
  unsigned cables_cut(SwitchNumber a, SwitchNumber b) const;
  bool is_severed(SwitchNumber a, SwitchNumber b) const;

  const OutageGraph* graph_;
  std::map<std::pair<SwitchNumber, SwitchNumber>, unsigned> cuts_;  // the lesser switch first
  std::vector<const Removal*> removals_;
  std::vector<std::uint8_t> is_down_;
  std::vector<std::uint16_t> reasons_to_drain_;
  std::vector<unsigned> staying_;
  std::size_t drained_ = 0;
};

}  // namespace fabric_inspect::routing
