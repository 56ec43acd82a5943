#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "checks/finding.hpp"
#include "model/fabric.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::cli {

/// Fits a screen.
void print_summary(std::ostream& out, const Fabric& fabric, const checks::Diagnosis& diagnosis);

void print_nodes(std::ostream& out, const Fabric& fabric);
void print_links(std::ostream& out, const Fabric& fabric);
void print_gaps(std::ostream& out, const Fabric& fabric);

/// All that is known of these nodes, or `only` of a port that each has.
void print_details(std::ostream& out, const Fabric& fabric, std::span<const NodeIndex> nodes,
                   std::optional<PortNumber> only);

/// Switches first, then by name as people count.
std::vector<NodeIndex> in_reading_order(const Fabric& fabric);

}  // namespace fabric_inspect::cli
