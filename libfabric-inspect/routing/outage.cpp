#include "routing/outage.hpp"

#include <algorithm>
#include <unordered_map>

#include "jobs/host_list.hpp"
#include "topology/switch_graph.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::routing {
namespace {

void number_switches(const Fabric& fabric, const topology::Tiers& tiers, OutageGraph& graph) {
  for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
    if (fabric.nodes[node].is_switch()) graph.switches.push_back({.node = node, .tier = tiers.of[node]});
  }
  std::ranges::stable_sort(graph.switches, {}, &OutageGraph::Switch::tier);
  for (SwitchNumber number = 0; number < graph.switches.size(); ++number) {
    graph.number_of[graph.switches[number].node] = number;
  }
}

void join_switches(const Fabric& fabric, bool is_tree, OutageGraph& graph) {
  const topology::SwitchGraph cabling = topology::switch_graph(fabric);
  for (OutageGraph::Switch& each : graph.switches) {
    for (const NodeIndex node : cabling[each.node]) {
      const SwitchNumber other = *graph.number_of[node];
      const auto cables = std::ranges::count_if(fabric.nodes[each.node].ports,
                                                [&](const Port& port) { return port.peer && port.peer->node == node; });
      each.neighbours.push_back(other);
      each.cables.push_back(static_cast<unsigned>(cables));
      if (graph.switches[other].tier < each.tier) each.below.push_back(other);
      const bool is_above = graph.switches[other].tier > each.tier;
      if (!is_above && (is_tree || graph.switches[other].tier < each.tier)) continue;
      (is_above ? each.above : each.beside).push_back({other, each.cables.back()});
    }
  }
}

void attach_hosts(const Fabric& fabric, OutageGraph& graph) {
  std::unordered_map<std::string_view, HostNumber> by_name;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.is_switch() || node.is_inside_a_switch()) continue;
    const auto next = static_cast<HostNumber>(graph.hosts.size());
    const bool is_named = node.host() && jobs::is_plain_host_name(*node.host());
    const HostNumber host = is_named ? by_name.try_emplace(*node.host(), next).first->second : next;
    if (host == next) graph.hosts.push_back({is_named ? std::optional<std::string>(node.host()) : std::nullopt, index});

    graph.host_of[index] = host;
    std::vector<SwitchNumber>& switches = graph.hosts[host].switches;
    for (const Port& port : node.ports) {
      const auto at = port.peer ? graph.number_of[port.peer->node] : std::nullopt;
      if (at && std::ranges::count(switches, *at) == 0) switches.push_back(*at);
    }
  }
  for (HostNumber host = 0; host < graph.hosts.size(); ++host) {
    for (const SwitchNumber at : graph.hosts[host].switches) graph.switches[at].hosts.push_back(host);
  }
}

std::optional<SwitchNumber> carrier_of(const Fabric& fabric, const OutageGraph& graph, PortRef at) {
  if (fabric.node(at).is_switch()) return graph.number_of[at.node];
  const Port* port = fabric.node(at).find_port(at.port);
  return port != nullptr && port->peer ? graph.number_of[port->peer->node] : std::nullopt;
}

/// Those that say so themselves, or else the one that the origin's port obeys.
std::vector<PortRef> master_managers(const Fabric& fabric) {
  std::vector<PortRef> masters;
  std::ranges::transform(fabric.masters(), std::back_inserter(masters), &SubnetManager::at);
  const Port* origin = fabric.origin ? fabric.node(*fabric.origin).find_port(fabric.origin->port) : nullptr;
  if (!masters.empty() || origin == nullptr || !origin->address->sm_lid) return masters;
  for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
    for (const Port& port : fabric.nodes[node].ports) {
      if (port.address->lid == origin->address->sm_lid) return {{node, port.number}};
    }
  }
  return {};
}

}  // namespace

OutageGraph::OutageGraph(const Fabric& fabric) : number_of(fabric.nodes.size()), host_of(fabric.nodes.size()) {
  const topology::Tiers tiers = topology::infer_tiers(fabric);
  number_switches(fabric, tiers, *this);
  join_switches(fabric, tiers.is_tree, *this);
  attach_hosts(fabric, *this);
  if (fabric.origin) own = carrier_of(fabric, *this, *fabric.origin);
  for (const PortRef master : master_managers(fabric)) {
    if (const auto carrier = carrier_of(fabric, *this, master)) managers.push_back(*carrier);
  }
}

Outage::Outage(const OutageGraph& graph)
    : graph_(&graph), is_down_(graph.switches.size()), reasons_to_drain_(graph.hosts.size()) {
  for (const OutageGraph::Switch& each : graph.switches) staying_.push_back(static_cast<unsigned>(each.hosts.size()));
}

void Outage::push(const Removal& removal) {
  removals_.push_back(&removal);
  for (const SwitchNumber number : removal.switches) is_down_[number] = 1;
  for (const HostNumber host : removal.hosts) {
    if (reasons_to_drain_[host]++ != 0) continue;
    ++drained_;
    for (const SwitchNumber number : graph_->hosts[host].switches) --staying_[number];
  }
}

void Outage::pop() {
  const Removal& removal = *removals_.back();
  removals_.pop_back();
  for (const SwitchNumber number : removal.switches) is_down_[number] = 0;
  for (const HostNumber host : removal.hosts) {
    if (--reasons_to_drain_[host] != 0) continue;
    --drained_;
    for (const SwitchNumber number : graph_->hosts[host].switches) ++staying_[number];
  }
}

void Outage::cut_cable(SwitchNumber a, SwitchNumber b) { ++cuts_[std::minmax(a, b)]; }

unsigned Outage::cables_cut(SwitchNumber a, SwitchNumber b) const {
  const auto found = cuts_.find(std::minmax(a, b));
  return found == cuts_.end() ? 0 : found->second;
}

bool Outage::is_severed(SwitchNumber a, SwitchNumber b) const {
  const OutageGraph::Switch& own = graph_->switches[a];
  const unsigned cut = cables_cut(a, b);
  return cut > 0 &&
         cut >= own.cables[static_cast<std::size_t>(std::ranges::find(own.neighbours, b) - own.neighbours.begin())];
}

Outage::UplinkLoss Outage::uplink_loss(SwitchNumber number) const {
  UplinkLoss loss;
  const OutageGraph::Switch& own = graph_->switches[number];
  for (const OutageGraph::Uplink uplink : own.above.empty() ? own.beside : own.above) {
    ++loss.neighbours;
    loss.cables += uplink.cables;
    loss.cables_lost += is_down(uplink.to) ? uplink.cables : cables_cut(number, uplink.to);
    loss.neighbours_lost += joins(number, uplink.to) ? 0 : 1;
  }
  return loss;
}

}  // namespace fabric_inspect::routing
