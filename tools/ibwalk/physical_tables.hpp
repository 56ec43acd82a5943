#pragma once

#include <optional>
#include <ostream>

#include "ibwalk/export.hpp"

namespace fabric_inspect::cli {

/// Each as a table, or in a format that is CSV or JSON.
void print_cables(std::ostream& out, const Inventory& inventory, std::optional<Format> format);
void print_sensors(std::ostream& out, const Inventory& inventory, std::optional<Format> format);

/// A row for each port of a switch that has a module or error rates.
void print_physical_ports(std::ostream& out, const Node& node);

}  // namespace fabric_inspect::cli
