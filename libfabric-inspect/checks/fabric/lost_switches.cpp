#include "checks/fabric/lost_switches.hpp"

#include "base/text.hpp"
#include "checks/finding.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {

std::string LostPart::describe_adapters() const {
  std::vector<std::string> pieces;
  if (!hosts.empty()) pieces.push_back(list_names(hosts));
  if (unnamed_adapters > 0) pieces.push_back(counted(unnamed_adapters, "unnamed adapter"));
  return join(pieces, " and ");
}

LostSwitches::LostSwitches(const Fabric& fabric, const Fabric& lost) {
  std::vector<bool> is_gathered(lost.nodes.size());
  for (NodeIndex index = 0; index < lost.nodes.size(); ++index) {
    const Node& node = lost.nodes[index];
    if (node.is_switch() && !is_gathered[index] && !fabric.find(node.id)) gather_part(fabric, lost, index, is_gathered);
  }
}

void LostSwitches::gather_part(const Fabric& fabric, const Fabric& lost, NodeIndex first,
                               std::vector<bool>& is_gathered) {
  const std::size_t number = parts_.size();
  LostPart& part = parts_.emplace_back();
  is_gathered[first] = true;
  for (std::vector<NodeIndex> waiting{first}; !waiting.empty();) {
    const Node& gone = lost.nodes[waiting.back()];
    waiting.pop_back();
    part.switches.push_back(short_label(gone));
    for (const Port& port : gone.ports) {
      const Node& peer = lost.node(*port.peer);
      if (const auto survivor = fabric.find(peer.id)) {
        const Port* end = fabric.nodes[*survivor].find_port(port.peer->port);
        if (end == nullptr) continue;
        part_behind_[lost.key(*port.peer)] = number;
        ++part.links;
        part.is_cut_off &= !end->peer && !end->is_unexplored();
      } else if (!is_gathered[port.peer->node]) {
        is_gathered[port.peer->node] = true;
        if (peer.is_switch()) waiting.push_back(port.peer->node);
        if (peer.host()) part.hosts.emplace_back(*peer.host());
        part.unnamed_adapters += peer.kind == NodeKind::adapter && !peer.host() ? 1 : 0;
      }
    }
  }
  if (!part.is_cut_off || part.links == 0) return;
  for (const std::string& host : part.hosts) part_of_host_.emplace(host, number);
}

const LostPart* LostSwitches::behind(PortKey at) const {
  const auto found = part_behind_.find(at);
  return found != part_behind_.end() ? &parts_[found->second] : nullptr;
}

const LostPart* LostSwitches::cut_off_with(const std::string& host) const {
  const auto found = part_of_host_.find(host);
  return found != part_of_host_.end() ? &parts_[found->second] : nullptr;
}

}  // namespace fabric_inspect::checks
