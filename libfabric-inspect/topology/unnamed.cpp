#include "topology/unnamed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::topology {

std::vector<NodeIndex> unnamed_adapters(const Fabric& fabric) {
  std::vector<NodeIndex> unnamed;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (fabric.nodes[index].kind == NodeKind::adapter && !fabric.nodes[index].host()) unnamed.push_back(index);
  }
  return unnamed;
}

std::string describe_place(const Fabric& fabric, NodeIndex adapter) {
  const Node& node = fabric.nodes[adapter];
  const auto cabled = std::ranges::find_if(node.ports, [](const Port& port) { return port.peer.has_value(); });
  return to_string(node.id) + (cabled == node.ports.end() ? " without a cable" : " at " + fabric.label(*cabled->peer));
}

std::string describe_unnamed(const Fabric& fabric, const std::vector<NodeIndex>& adapters, std::size_t most) {
  std::vector<std::string> places;
  for (std::size_t i = 0; i < std::min(adapters.size(), most); ++i)
    places.push_back(describe_place(fabric, adapters[i]));
  if (adapters.size() > most) places.push_back(fmt::format("and {} more", with_commas(adapters.size() - most)));
  return fmt::format("{} no host: {}", counted(adapters.size(), "adapter names", "adapters name"), join(places));
}

std::string describe_switch_place(const Fabric& fabric, const Tiers& tiers, NodeIndex index) {
  constexpr std::size_t widest = 60;
  std::vector<std::string> hosts, switches;
  for (const Port& port : fabric.nodes[index].ports) {
    if (!port.peer) continue;
    const Node& peer = fabric.node(*port.peer);
    if (peer.host()) hosts.emplace_back(jobs::short_host_name(*peer.host()));
    if (peer.is_switch() && has_own_name(peer)) switches.push_back(short_label(peer));
  }
  const bool goes_by_hosts = !hosts.empty();
  std::vector<std::string>& names = goes_by_hosts ? hosts : switches;
  sort_unique(names);
  const std::string tier = tiers.of[index] <= 3 ? tier_name(tiers.of[index]) : "switch";
  if (names.empty()) return "a " + tier;
  std::string list = jobs::compress_host_list(names);
  if (list.size() > widest) list = fmt::format("{} and {} more", fit_width(names.front(), widest), names.size() - 1);
  return fmt::format(fmt::runtime(goes_by_hosts ? "the {} of {}" : "a {} cabled to {}"), tier, list);
}

}  // namespace fabric_inspect::topology
