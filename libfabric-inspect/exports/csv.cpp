#include "base/csv.hpp"

#include <fmt/format.h>

#include <ostream>

#include "exports/exports.hpp"
#include "topology/cables.hpp"

namespace fabric_inspect::exports {

void write_cable_list(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers) {
  std::vector<std::pair<std::string, std::string>> cells;  // name and GUID, by node
  cells.reserve(fabric.nodes.size());
  for (const Node& node : fabric.nodes) cells.emplace_back(csv_cell(node.label()), to_string(node.id.guid));

  out << "from_name,from_port,from_guid,to_name,to_port,to_guid,rate\n";
  for (const auto [from, to] : topology::cables_in_display_order(fabric, tiers)) {
    const std::optional<LinkRate> rate = fabric.rate(from);
    out << fmt::format("{},{},{},{},{},{},{}\n", cells[from.node].first, from.port, cells[from.node].second,
                       cells[to.node].first, to.port, cells[to.node].second, rate ? to_string(*rate) : "");
  }
}

}  // namespace fabric_inspect::exports
