#pragma once

#include <vector>

#include "firmware/burn/wave_packer.hpp"

namespace fabric_inspect::firmware {

/// Joins the reboots of leaves that serve the same hosts, or mostly the same, so that those are drained once. At least
/// one switch of each PSID stays single, for the trial.
///
/// The result is in the order for packing: the most hosts first, then the lowest tier. A switch is thus mostly placed
/// after those below it, when it is known which of them stay up.
std::vector<Reboot> group_reboots(const Fabric& fabric, const OutageGraph& graph, WavePacker& packer,
                                  std::vector<Reboot> singles);

}  // namespace fabric_inspect::firmware
