// Takes every kind of reading from one device, to learn what its model supports.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "capture/tally.hpp"
#include "mad/scheduler.hpp"
#include "model/fabric.hpp"

namespace fabric_inspect::survey {

struct ModelSample {
  NodeIndex node = 0;
  std::size_t count = 0;  // of the nodes of its model
};

/// Of each model the node with a LID and the most links. The local one comes last, since its driver answers for it.
std::vector<ModelSample> one_of_each_model(const Fabric& fabric, std::span<const NodeIndex> nodes);

/// Where nothing held and nothing failed, there was nothing to compare.
struct CrossCheck {
  std::string_view claim;
  std::size_t held = 0;
  std::size_t failed = 0;
  std::string first_failure;
};

struct ModelTrial {
  capture::Tally::Table outcomes;
  std::vector<CrossCheck> checks;
};

/// The tally must observe the scheduler's transport. With registers, the far ends of the node's cables are asked for
/// their modules too.
ModelTrial try_device(mad::Scheduler& scheduler, capture::Tally& tally, Fabric& fabric, NodeIndex node,
                      bool asks_for_registers);

}  // namespace fabric_inspect::survey
