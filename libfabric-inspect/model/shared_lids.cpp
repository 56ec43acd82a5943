#include "model/shared_lids.hpp"

#include <algorithm>
#include <utility>

#include "model/routes.hpp"

namespace fabric_inspect {

SharedLids::SharedLids(const Fabric& fabric) {
  std::vector<const Node*> owners(UINT16_MAX + 1);
  for (const Node& node : fabric.nodes) {
    for (const Port& port : node.ports) {
      for (const Lid lid : lids_of(port.address)) {
        const Node* const earlier = std::exchange(owners[raw(lid)], &node);
        if (earlier != nullptr && earlier != &node) shared_.insert(lid);
      }
      if (node.is_switch()) break;
    }
  }
}

bool SharedLids::concerns(const Node& node) const {
  const auto is_at_one = [&](const Port& port) { return port.address->lid && contains(*port.address->lid); };
  return !shared_.empty() && std::ranges::any_of(node.ports, is_at_one);
}

}  // namespace fabric_inspect
