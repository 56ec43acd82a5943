// The questions of diff_fabrics(). Each adds to `changes`.
#pragma once

#include "diff/diff.hpp"
#include "diff/node_match.hpp"

namespace fabric_inspect::diff {

/// Switches, hosts and adapters that only one side has.
void diff_presence(const NodeMatch& match, std::vector<Change>& changes);

/// Where cables are plugged, and how fast they run.
void diff_cabling(const NodeMatch& match, std::vector<Change>& changes);

/// Hardware, names, firmware, LIDs and errors of nodes that both sides have.
void diff_facts(const NodeMatch& match, DiffOptions options, std::vector<Change>& changes);

/// Modules that were replaced or moved, where both sides have their serial numbers.
void diff_modules(const NodeMatch& match, std::vector<Change>& changes);

}  // namespace fabric_inspect::diff
