// Forwarding tables, by directed route: they can be read even where they are broken.
#pragma once

#include <span>

#include "mad/scheduler.hpp"
#include "model/fabric.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect::survey {

enum class TableExtent : bool { whole, lids_in_use };

/// How many SMPs survey_routes() sends for the LIDs in use. Whole tables take more where LIDs lie far apart.
std::size_t estimate_table_smps(const Fabric& fabric, std::span<const NodeIndex> switches);

/// Sets each switch's `routes`, with a cause where a block was asked for in vain.
void survey_routes(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> switches, TableExtent extent,
                   const Progress& progress = {});

/// Reads, hop by hop, only the blocks that the routes between these end ports need.
void survey_routes_between(mad::Scheduler& scheduler, Fabric& fabric, std::span<const PortRef> ends);

/// The same for one route.
void survey_route(mad::Scheduler& scheduler, Fabric& fabric, PortRef from, PortRef to, std::optional<Lid> lid);

}  // namespace fabric_inspect::survey
