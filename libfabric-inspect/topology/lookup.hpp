#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/fabric.hpp"
#include "topology/addresses.hpp"

namespace fabric_inspect::topology {

/// The nodes that a person means by a name, a host, a GUID (of a node, port or system), a GID or a LID. Letter case
/// does not matter, a host's domain may be left out, and a name wins over a number unless "lid" stands before it.
std::vector<NodeIndex> look_up_node(const Fabric& fabric, std::string_view thing);

/// The same, or else those that have the port in "leaf01 port 3" or "leaf01:3".
std::vector<NodeIndex> look_up(const Fabric& fabric, std::string_view thing);

/// The same, but throws an InputError that suggests names where nothing matches.
std::vector<NodeIndex> look_up_or_throw(const Fabric& fabric, std::string_view thing);

/// Replaces each LID, GID and GUID among the names with the host that has it. An adapter that names no host is given
/// that for a name, such as "lid12". Throws InputError for a switch.
std::vector<std::string> resolve_hosts(Fabric& fabric, std::vector<std::string> hosts);

}  // namespace fabric_inspect::topology
