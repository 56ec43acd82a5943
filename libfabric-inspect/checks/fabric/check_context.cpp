#include "checks/fabric/check_context.hpp"

#include <fmt/core.h>

#include "checks/fabric/lost_cables.hpp"
#include "model/naming.hpp"
#include "topology/cables.hpp"

namespace fabric_inspect::checks {

CheckContext::CheckContext(const Fabric& now, const Fabric* before, const FabricQuestion& question)
    : fabric(now),
      earlier(before),
      expected_rate(question.expected_rate),
      rules(question.rules),
      scope(now, question.selector),
      tiers(topology::infer_tiers(now)),
      is_excerpt(topology::is_excerpt(now)),
      shared_lids_(now) {
  for (const auto [lower, upper] : topology::cables_of(fabric, tiers)) {
    const Link link = fabric.node(lower).is_switch() ? Link{lower, upper} : Link{upper, lower};
    cables.push_back(link);
    for (const PortRef end : {link.a, link.b}) {
      uplink_votes_[{tiers.of[end.node], end.port}] += role(end) == LinkRole::up ? 1 : -1;
    }
  }
  lost_cables_ = pair_lost_cables(*this);
}

LinkRole CheckContext::role(PortRef cabled) const {
  const unsigned here = tiers.of[cabled.node];
  const unsigned there = tiers.of[fabric.port(cabled).peer->node];
  if (here == 0 || there == 0) return LinkRole::host;
  if (here == there) return LinkRole::level;
  return here < there ? LinkRole::up : LinkRole::down;
}

const Port* CheckContext::earlier_port(PortRef ref) const {
  if (earlier == nullptr) return nullptr;
  const NodeId id = fabric.node(ref).id;
  // Mostly no node came or went in between.
  const bool is_in_place = ref.node < earlier->nodes.size() && earlier->nodes[ref.node].id == id;
  const std::optional<NodeIndex> index = is_in_place ? ref.node : earlier->find(id);
  return index ? earlier->nodes[*index].find_port(ref.port) : nullptr;
}

std::optional<PortRef> CheckContext::earlier_peer(PortRef ref) const {
  const Port* port = earlier_port(ref);
  return port != nullptr ? port->peer : std::nullopt;
}

std::optional<PortRef> CheckContext::far_end(PortRef ref) const {
  if (const auto lost = lost_cables_.find(ref); lost != lost_cables_.end()) return lost->second;
  const Port* port = fabric.node(ref).find_port(ref.port);
  return port != nullptr ? port->peer : std::nullopt;
}

std::vector<PortRef> CheckContext::uplinks(NodeIndex of_switch) const {
  std::vector<PortRef> ports;
  for (const Port& port : fabric.nodes[of_switch].ports) {
    if (port.peer && role({of_switch, port.number}) == LinkRole::up) ports.push_back({of_switch, port.number});
  }
  return ports;
}

bool CheckContext::is_uplink_port(PortRef ref) const {
  if (const auto peer = earlier_peer(ref); peer && !earlier->node(*peer).is_switch()) return false;
  // Where no switch of the tier has a known peer on this port, as when all lead to one silent spine, the next counts.
  const unsigned tier = tiers.of[ref.node];
  auto votes = uplink_votes_.lower_bound({tier, ref.port});
  if (votes != uplink_votes_.begin() && (votes == uplink_votes_.end() || votes->first.first != tier)) --votes;
  return votes != uplink_votes_.end() && votes->second > 0;
}

std::string CheckContext::ends(PortRef ref) const {
  const Port* port = fabric.node(ref).find_port(ref.port);
  return port != nullptr && port->peer ? fmt::format("{} <-> {}", fabric.label(ref), fabric.label(*port->peer))
                                       : fabric.label(ref);
}

Place place_of(const Fabric& fabric, PortRef ref) {
  const Node& node = fabric.node(ref);
  return {.node = node.id,
          .port = ref.port == 0 ? std::nullopt : std::optional(ref.port),
          .name = node.label(),
          .host = std::string(node.host().value_or("")),
          .brief = node.kind == NodeKind::adapter ? "" : short_label(node)};
}

std::string name_family(std::string_view host) {
  std::string family;
  for (const char letter : host) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit || !family.ends_with('#')) family += is_digit ? '#' : letter;
  }
  return family;
}

}  // namespace fabric_inspect::checks
