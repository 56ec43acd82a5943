#include "ibwalk/export.hpp"

#include <ostream>

#include "base/text.hpp"
#include "common/caveats.hpp"
#include "exports/exports.hpp"
#include "exports/node_name_map.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "saved/snapshot.hpp"
#include "topology/unnamed.hpp"

namespace fabric_inspect::cli {

void write_export(std::ostream& out, Format format, const Inventory& inventory, const source::SourceOptions& source) {
  const auto& [fabric, tiers, diagnosis, faults, names, tally] = inventory;
  std::vector<NodeIndex> misnamed;
  switch (format) {
    case Format::json: return saved::write_snapshot(out, fabric);
    case Format::csv: exports::write_cable_list(out, fabric, tiers); break;
    case Format::dot: exports::write_dot(out, fabric, tiers, diagnosis, faults); break;
    case Format::slurm: misnamed = exports::write_slurm_topology(out, fabric, tiers); break;
    case Format::slurm_block: misnamed = exports::write_slurm_blocks(out, fabric, tiers); break;
    case Format::node_name_map: exports::write_node_name_map(out, fabric, tiers, names); break;
    case Format::ibnetdiscover: saved::write_ibnetdiscover(out, fabric); break;
    case Format::html:
      exports::write_html(out, fabric, tiers, diagnosis, faults, exports::page_source(source.from, source.selector));
      break;
  }
  out.flush();
  warn_if_simulated(fabric);
  if (const auto unnamed = topology::unnamed_adapters(fabric); !unnamed.empty())
    warn(topology::describe_unnamed(fabric, unnamed));
  if (!misnamed.empty()) {
    warn("left out " + counted(misnamed.size(), "adapter") + " without a valid host name, the first being " +
         topology::describe_place(fabric, misnamed.front()));
  }
}

}  // namespace fabric_inspect::cli
