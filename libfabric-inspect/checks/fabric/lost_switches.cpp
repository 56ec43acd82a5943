#include "checks/fabric/lost_switches.hpp"

#include "base/text.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::checks {

std::string LostPart::describe_adapters() const {
  std::vector<std::string> pieces;
  if (!hosts.empty()) pieces.push_back(list_names(hosts));
  if (unnamed_adapters > 0) pieces.push_back(counted(unnamed_adapters, "unnamed adapter"));
  return join(pieces, " and ");
}

LostSwitches::LostSwitches(const CheckContext& context) : context_(context) {
  if (context.earlier == nullptr || context.is_excerpt) return;
  for (NodeIndex index = 0; index < context.earlier->nodes.size(); ++index) {
    const Node& node = context.earlier->nodes[index];
    if (node.is_switch() && !context.fabric.find(node.id) && !part_of_node_.contains(index)) gather_part(index);
  }
}

void LostSwitches::gather_part(NodeIndex first) {
  const std::size_t number = parts_.size();
  LostPart& part = parts_.emplace_back();
  part_of_node_[first] = number;
  for (std::vector<NodeIndex> waiting{first}; !waiting.empty();) {
    const Node& lost = context_.earlier->nodes[waiting.back()];
    waiting.pop_back();
    part.switches.push_back(short_label(lost));
    for (const Port& port : lost.ports) {
      if (!port.peer) continue;
      const Node& peer = context_.earlier->node(*port.peer);
      if (const auto survivor = context_.fabric.find(peer.id)) {
        const Port* end = context_.fabric.nodes[*survivor].find_port(port.peer->port);
        if (end == nullptr) continue;
        ++part.links;
        part.is_cut_off &= !end->peer && !end->is_unexplored();
      } else if (part_of_node_.emplace(port.peer->node, number).second) {
        if (peer.is_switch()) waiting.push_back(port.peer->node);
        if (peer.host()) part.hosts.emplace_back(*peer.host());
        part.unnamed_adapters += peer.kind == NodeKind::adapter && !peer.host() ? 1 : 0;
      }
    }
  }
  if (!part.is_cut_off || part.links == 0) return;
  for (const std::string& host : part.hosts) part_of_host_.emplace(host, number);
}

const LostPart* LostSwitches::behind(PortRef at) const {
  const std::optional<PortRef> was = context_.earlier_peer(at);
  const auto found = was ? part_of_node_.find(was->node) : part_of_node_.end();
  return found != part_of_node_.end() && context_.earlier->node(*was).is_switch() ? &parts_[found->second] : nullptr;
}

const LostPart* LostSwitches::cut_off_with(const std::string& host) const {
  const auto found = part_of_host_.find(host);
  return found != part_of_host_.end() ? &parts_[found->second] : nullptr;
}

}  // namespace fabric_inspect::checks
