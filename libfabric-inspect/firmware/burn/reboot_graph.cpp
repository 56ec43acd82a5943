#include "firmware/burn/reboot_graph.hpp"

#include <algorithm>
#include <unordered_map>

#include "jobs/host_list.hpp"
#include "topology/switch_graph.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::firmware {
namespace {

void number_switches(const Fabric& fabric, const topology::Tiers& tiers, RebootGraph& graph) {
  for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
    if (fabric.nodes[node].is_switch()) graph.switches.push_back({.node = node, .tier = tiers.of[node]});
  }
  std::ranges::stable_sort(graph.switches, {}, &RebootGraph::Switch::tier);
  for (SwitchNumber number = 0; number < graph.switches.size(); ++number) {
    graph.number_of[graph.switches[number].node] = number;
  }
}

void join_switches(const Fabric& fabric, bool is_tree, RebootGraph& graph) {
  const topology::SwitchGraph cabling = topology::switch_graph(fabric);
  for (RebootGraph::Switch& each : graph.switches) {
    for (const NodeIndex node : cabling[each.node]) {
      const SwitchNumber other = *graph.number_of[node];
      each.neighbours.push_back(other);
      if (graph.switches[other].tier < each.tier) each.below.push_back(other);
      const bool is_above = graph.switches[other].tier > each.tier;
      if (!is_above && (is_tree || graph.switches[other].tier < each.tier)) continue;
      const auto cables = std::ranges::count_if(fabric.nodes[each.node].ports,
                                                [&](const Port& port) { return port.peer && port.peer->node == node; });
      (is_above ? each.above : each.beside).push_back({other, static_cast<unsigned>(cables)});
    }
  }
}

void attach_hosts(const Fabric& fabric, RebootGraph& graph) {
  std::unordered_map<std::string_view, HostNumber> by_name;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.is_switch() || node.is_inside_a_switch()) continue;
    const auto next = static_cast<HostNumber>(graph.hosts.size());
    const bool is_named = node.host() && jobs::is_plain_host_name(*node.host());
    const HostNumber host = is_named ? by_name.try_emplace(*node.host(), next).first->second : next;
    if (host == next) graph.hosts.push_back({is_named ? std::optional<std::string>(node.host()) : std::nullopt, index});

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

std::optional<SwitchNumber> carrier_of(const Fabric& fabric, const RebootGraph& graph, PortRef at) {
  if (fabric.node(at).is_switch()) return graph.number_of[at.node];
  const Port* port = fabric.node(at).find_port(at.port);
  return port != nullptr && port->peer ? graph.number_of[port->peer->node] : std::nullopt;
}

/// Those that say so themselves, or else the one that the origin's port obeys.
std::vector<PortRef> master_managers(const Fabric& fabric) {
  std::vector<PortRef> masters;
  std::ranges::transform(fabric.masters(), std::back_inserter(masters), &SubnetManager::at);
  const Port* origin = fabric.origin ? fabric.node(*fabric.origin).find_port(fabric.origin->port) : nullptr;
  if (!masters.empty() || origin == nullptr || !origin->address.sm_lid) return masters;
  for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
    for (const Port& port : fabric.nodes[node].ports) {
      if (port.address.lid == origin->address.sm_lid) return {{node, port.number}};
    }
  }
  return {};
}

}  // namespace

RebootGraph::RebootGraph(const Fabric& fabric) : number_of(fabric.nodes.size()) {
  const topology::Tiers tiers = topology::infer_tiers(fabric);
  number_switches(fabric, tiers, *this);
  join_switches(fabric, tiers.is_tree, *this);
  attach_hosts(fabric, *this);
  if (fabric.origin) own = carrier_of(fabric, *this, *fabric.origin);
  for (const PortRef master : master_managers(fabric)) {
    if (const auto carrier = carrier_of(fabric, *this, master)) managers.push_back(*carrier);
  }
}

Outage::Outage(const RebootGraph& graph)
    : graph_(&graph), is_down_(graph.switches.size()), reasons_to_drain_(graph.hosts.size()) {
  for (const RebootGraph::Switch& each : graph.switches) staying_.push_back(static_cast<unsigned>(each.hosts.size()));
}

void Outage::push(const Reboot& reboot) {
  reboots_.push_back(&reboot);
  for (const SwitchNumber number : reboot.switches) is_down_[number] = 1;
  for (const HostNumber host : reboot.hosts) {
    if (reasons_to_drain_[host]++ != 0) continue;
    ++drained_;
    for (const SwitchNumber number : graph_->hosts[host].switches) --staying_[number];
  }
}

void Outage::pop() {
  const Reboot& reboot = *reboots_.back();
  reboots_.pop_back();
  for (const SwitchNumber number : reboot.switches) is_down_[number] = 0;
  for (const HostNumber host : reboot.hosts) {
    if (--reasons_to_drain_[host] != 0) continue;
    --drained_;
    for (const SwitchNumber number : graph_->hosts[host].switches) ++staying_[number];
  }
}

}  // namespace fabric_inspect::firmware
