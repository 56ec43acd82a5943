#include "monitor/live/lasting_selection.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "topology/addresses.hpp"

namespace fabric_inspect::monitor {

topology::Selection LastingSelection::select(const Fabric& fabric) {
  topology::Selection selection = selector_.selects_all() ? topology::select_part(fabric, {}) : select_hosts(fabric);
  topology::keep_shard(selection, fabric, shard_);
  return selection;
}

topology::Selection LastingSelection::select_hosts(const Fabric& fabric) {
  topology::Selection selection;
  try {
    // A LID stands for the host that had it first.
    selector_.hosts = topology::name_hosts(fabric, selector_.hosts);
    selection = topology::select_part(fabric, selector_);
    has_matched_ = true;
  } catch (const InputError& none_left) {
    if (!has_matched_) throw;
    selection.gaps.push_back({std::nullopt, Cause::host_not_found, none_left.what()});
    selection.missing_hosts.emplace_back();
  }
  for (const PortRef ref : selection.ports) {
    if (fabric.node(ref).is_switch()) ever_selected_.insert({fabric.node(ref).id, ref.port});
  }
  for (const PortKey key : ever_selected_) {
    const auto index = fabric.find(key.node);
    const Port* port = index ? fabric.nodes[*index].find_port(key.port) : nullptr;
    if (port != nullptr && !port->peer) selection.ports.push_back({*index, key.port});
  }
  std::ranges::sort(selection.ports);
  selection.ports.erase(std::unique(selection.ports.begin(), selection.ports.end()), selection.ports.end());
  return selection;
}

}  // namespace fabric_inspect::monitor
