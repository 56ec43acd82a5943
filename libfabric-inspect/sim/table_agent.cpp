// A table that the truth holds is served as it is, which is how tests plant faults. Else the tables are those of a
// subnet manager with default settings.
#include <algorithm>

#include "model/routes.hpp"
#include "sim/agents.hpp"

namespace fabric_inspect::sim {

Status answer_forwarding_table(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  const Node& node = subnet.truth().node(question.entry);
  if (!node.is_switch()) return mad::status::kUnsupported;
  if (question.modifier > ForwardingTable::kHighestTop / ForwardingTable::kBlockSize) return mad::status::kBadField;
  Routing& routing = subnet.routing();
  for (std::size_t i = 0; i < ForwardingTable::kBlockSize; ++i) {
    const auto lid = static_cast<Lid>(question.modifier * ForwardingTable::kBlockSize + i);
    const auto exit = node.routes ? node.routes->exit_for(lid) : routing.exit(question.entry.node, lid);
    data[i] = exit.value_or(ForwardingTable::kNoRoute);
  }
  return 0;
}

Status answer_partition_table(Subnet& subnet, const Question& question, mad::MutableBytes data) {
  const Node& node = subnet.truth().node(question.entry);
  const std::size_t slots = data.size() / 2;
  const std::size_t first = (question.modifier & 0xFFFF) * slots;
  if (first >= partition_slots(node)) return mad::status::kBadField;
  const std::vector<PartitionKey>& keys = subnet.partitions(question.entry);
  for (std::size_t slot = first; slot < std::min(keys.size(), first + slots); ++slot) {
    mad::put(data, mad::bytes_at(static_cast<unsigned>(slot - first) * 2, 2), keys[slot]);
  }
  return 0;
}

}  // namespace fabric_inspect::sim
