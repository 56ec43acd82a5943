// What `ibwalk cables` and `ibwalk sensors` list.
#pragma once

#include <optional>
#include <ostream>
#include <span>
#include <vector>

#include "model/fabric.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::exports {

/// A link, or a port that has a module and no link.
struct CableRow {
  PortRef from;
  std::optional<PortRef> to;
};

/// In the order of the aisle, and the ports without a link last.
std::vector<CableRow> cable_rows(const Fabric& fabric, const topology::Tiers& tiers);
/// Switches first, without what lies inside them.
std::vector<NodeIndex> sensor_rows(const Fabric& fabric, const topology::Tiers& tiers);

/// Of a list of lanes or fans.
std::optional<double> least_of(const Reading<Gauges>& reading, Gauge list);

void write_cables_csv(std::ostream& out, const Fabric& fabric, std::span<const CableRow> rows);
void write_cables_json(std::ostream& out, const Fabric& fabric, std::span<const CableRow> rows);
void write_sensors_csv(std::ostream& out, const Fabric& fabric, std::span<const NodeIndex> rows);
void write_sensors_json(std::ostream& out, const Fabric& fabric, std::span<const NodeIndex> rows);

}  // namespace fabric_inspect::exports
