// A fabric as the planner of reboots sees it: switches in tiers, and the hosts that each one serves.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::firmware {

using SwitchNumber = std::uint32_t;
using HostNumber = std::uint32_t;

struct RebootGraph {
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
    std::vector<HostNumber> hosts;         // in order
  };
  /// An adapter that names no host counts as a host of its own, and so does a router.
  struct Host {
    std::optional<std::string> name;  // one that a Slurm list can hold
    NodeIndex adapter = 0;
    std::vector<SwitchNumber> switches;
  };

  explicit RebootGraph(const Fabric& fabric);

  std::vector<Switch> switches;  // lowest tier first
  std::vector<Host> hosts;
  std::vector<std::optional<SwitchNumber>> number_of;  // by node index

  /// The switches that carry a master subnet manager, in themselves or on a host.
  std::vector<SwitchNumber> managers;
  /// The switch that carries the machine from which the fabric was seen.
  std::optional<SwitchNumber> own;
};

/// Some switches that reboot together, and the hosts to drain for it.
struct Reboot {
  std::vector<SwitchNumber> switches;
  std::vector<HostNumber> hosts;
  std::size_t most_for_one_switch = 0;  // of those hosts
};

/// The state of a fabric during a wave. Reboots leave in the reverse of the order in which they came, and must
/// outlive their stay.
class Outage {
 public:
  explicit Outage(const RebootGraph& graph);

  void push(const Reboot& reboot);
  void pop();

  const std::vector<const Reboot*>& reboots() const { return reboots_; }
  bool is_down(SwitchNumber number) const { return is_down_[number] != 0; }
  bool is_drained(HostNumber host) const { return reasons_to_drain_[host] != 0; }
  std::size_t drained() const { return drained_; }
  /// How many of a switch's hosts are not drained.
  unsigned staying_on(SwitchNumber number) const { return staying_[number]; }

 private:
  const RebootGraph* graph_;
  std::vector<const Reboot*> reboots_;
  std::vector<std::uint8_t> is_down_;
  std::vector<std::uint16_t> reasons_to_drain_;
  std::vector<unsigned> staying_;
  std::size_t drained_ = 0;
};

}  // namespace fabric_inspect::firmware
