#pragma once

#include <span>
#include <variant>

#include "mad/scheduler.hpp"
#include "model/fabric.hpp"
#include "survey/walk/walk.hpp"

namespace fabric_inspect {
class SharedLids;
}

namespace fabric_inspect::survey {

/// What to ask a node for its firmware, or why it cannot be asked.
std::variant<mad::Request, Unknown> firmware_request(const Node& node, const SharedLids& shared);

/// Sets the node's `firmware` or its `firmware_missing`.
void take_firmware(Node& node, const mad::Answer& answer);

/// Asks each of the nodes once, and sets its `firmware` or its `firmware_missing`. Aggregation nodes have none.
void survey_firmware(mad::Scheduler& scheduler, Fabric& fabric, std::span<const NodeIndex> nodes,
                     const Progress& progress = {});

}  // namespace fabric_inspect::survey
