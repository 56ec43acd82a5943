#include "checks/fabric/lost_cables.hpp"

#include "checks/fabric/counter_evidence.hpp"
#include "checks/fabric/uplink_census.hpp"

namespace fabric_inspect::checks {
namespace {

bool is_down_port(const Port* port) { return port != nullptr && !port->peer && !port->is_unexplored(); }

std::optional<PortRef> former_peer_if_down(const CheckContext& context, PortRef at) {
  const std::optional<PortRef> was = context.last_peer(at);
  const std::optional<NodeIndex> node = was ? context.fabric.find(context.lost.node(*was).id) : std::nullopt;
  if (!node || !is_down_port(context.fabric.nodes[*node].find_port(was->port))) return std::nullopt;
  return PortRef{*node, was->port};
}

}  // namespace

std::map<PortRef, PortRef> pair_lost_cables(const CheckContext& context) {
  std::map<PortRef, PortRef> pairs;
  std::map<NodeIndex, std::vector<PortRef>> down_uplinks;
  std::map<NodeIndex, std::vector<PortRef>> down_downlinks;
  for (NodeIndex index = 0; index < context.fabric.nodes.size(); ++index) {
    for (const Port& port : context.fabric.nodes[index].ports) {
      const PortRef at{index, port.number};
      if (!is_down_port(&port) || (context.lost.nodes.empty() && !context.has_errors(at))) continue;
      if (const auto peer = former_peer_if_down(context, at)) {
        pairs[at] = *peer;
      } else if (!context.last_peer(at) && !totals(context, at, kCableCounters).empty()) {
        (context.is_uplink_port(at) ? down_uplinks : down_downlinks)[index].push_back(at);
      }
    }
  }
  if (down_uplinks.empty() || down_downlinks.empty()) return pairs;

  const UplinkCensus census(context);
  std::map<NodeIndex, std::vector<NodeIndex>> claims;  // the lower switches, by the upper
  for (const auto& [lower, ports] : down_uplinks) {
    const std::optional<UplinkShortfall> lack = census.shortfall(lower);
    if (lack && lack->uppers.size() == 1 && lack->due - lack->has >= ports.size())
      claims[lack->uppers.front()].push_back(lower);
  }
  for (const auto& [upper, lowers] : claims) {
    const std::vector<PortRef>&lower_ends = down_uplinks[lowers.front()], &upper_ends = down_downlinks[upper];
    if (lowers.size() != 1 || upper_ends.size() != lower_ends.size()) continue;
    // Parallel cables are laid in order.
    for (std::size_t i = 0; i < lower_ends.size(); ++i) {
      pairs[lower_ends[i]] = upper_ends[i];
      pairs[upper_ends[i]] = lower_ends[i];
    }
  }
  return pairs;
}

}  // namespace fabric_inspect::checks
