#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "checks/finding.hpp"
#include "model/fabric.hpp"
#include "model/naming.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::cli {

/// The parts of the summary that need no checks.
struct Tally {
  std::string counts;
  std::vector<std::string> unseen;
};
Tally tally_of(const Fabric& fabric);

/// Fits a screen.
void print_summary(std::ostream& out, const Fabric& fabric, const Tally& tally, const checks::Diagnosis& diagnosis);

/// Some nodes, or one port that each of them has.
struct Shown {
  std::vector<NodeIndex> nodes;  // in order
  NameAndPort port{};

  std::span<const Port> ports_of(const Node& node) const {
    return port.has_port() ? std::span(node.find_port(*port.port_of(node)), 1) : std::span(node.ports);
  }
};

/// What a person means by "node01" or "leaf01:3"; every node for an empty text, which must outlast the result. Throws
/// InputError, unless it may lie behind a gap: then it warns, and gives no node.
Shown find_shown(const Fabric& fabric, std::string_view thing);

/// The ports that have a link, and on request those that have none. A link between two of them is listed once.
std::vector<PortRef> list_links(const Fabric& fabric, const Shown& shown, bool with_down_ports);

void print_nodes(std::ostream& out, const Fabric& fabric);
void print_links(std::ostream& out, const Fabric& fabric, std::span<const PortRef> ends);
void print_gaps(std::ostream& out, const Fabric& fabric);

/// All that is known of them.
void print_details(std::ostream& out, const Fabric& fabric, const Shown& wanted);

// The same as JSON: docs/schemas/nodes.schema.json, links.schema.json and show.schema.json.
void write_nodes(std::ostream& out, const Fabric& fabric);
void write_links(std::ostream& out, const Fabric& fabric, std::span<const PortRef> ends);
void write_details(std::ostream& out, const Fabric& fabric, const Shown& wanted);

/// The lesser of the two ends' states.
std::optional<PortState> state_of_link(const Fabric& fabric, PortRef end);

std::size_t count_ports_up(const Node& node);

/// Switches first, then by name as people count.
std::vector<NodeIndex> in_reading_order(const Fabric& fabric);

}  // namespace fabric_inspect::cli
