#pragma once

#include <vector>

#include "model/fabric.hpp"

namespace fabric_inspect::topology {

/// By node index: the other switches that a switch is cabled to, each once and in order. Empty for any other node.
using SwitchGraph = std::vector<std::vector<NodeIndex>>;

SwitchGraph switch_graph(const Fabric& fabric);

/// The switches that can be reached from `starts`, nearest first. Sets `level` to 1 for the starts and one more for
/// each hop, and enters no switch whose level is already other than 0.
std::vector<NodeIndex> spread_from(const SwitchGraph& graph, std::vector<NodeIndex> starts,
                                   std::vector<unsigned>& level);

}  // namespace fabric_inspect::topology
