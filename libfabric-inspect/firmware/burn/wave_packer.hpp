// Fits reboots into waves that obey the limits.
#pragma once

#include <optional>
#include <vector>

#include "firmware/burn/waves.hpp"
#include "routing/outage.hpp"
#include "routing/reachability.hpp"

namespace fabric_inspect::firmware {

using routing::HostNumber;
using routing::Outage;
using routing::OutageGraph;
using routing::SwitchNumber;
using Reboot = routing::Removal;
using Reboots = std::vector<const Reboot*>;

class WavePacker {
 public:
  WavePacker(const OutageGraph& graph, WaveLimits limits);

  /// The reboot of one switch. Its hosts are the switch's own, and those that the cabling cuts off without it.
  Reboot reboot_of(SwitchNumber number);

  /// The hosts of a keep-up group that this reboot alone would drain together; mostly none.
  std::vector<std::string> drained_together_by(const Reboot& reboot);

  /// Adds the reboot, unless that breaks a rule. An empty outage takes any.
  bool try_push(Outage& outage, const Reboot& reboot);

  /// Puts each reboot into the first wave that takes it.
  std::vector<Reboots> first_fit(const Reboots& reboots);

  /// Tries every way to make do with `most` waves, until steps() passes `last_step`.
  std::optional<std::vector<Reboots>> search(const Reboots& reboots, std::size_t most, std::size_t last_step);

  std::size_t steps() const { return steps_ + reachability_.steps(); }

 private:
  bool drains_few_enough(const Outage& outage) const;
  std::vector<std::string> drained_together(const Outage& outage);
  bool keeps_enough_uplinks(const Outage& outage, SwitchNumber survivor);
  bool is_allowed(const Outage& outage, const Reboot& newest);

  const OutageGraph& graph_;
  WaveLimits limits_;
  routing::Reachability reachability_;
  Outage quiet_;
  std::size_t steps_ = 0;
};

}  // namespace fabric_inspect::firmware
