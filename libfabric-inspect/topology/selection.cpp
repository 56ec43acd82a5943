#include "topology/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "topology/addresses.hpp"
#include "topology/rail_filter.hpp"
#include "topology/shortest_paths.hpp"
#include "topology/unnamed.hpp"

namespace fabric_inspect::topology {
namespace {

/// Selects the adapters, and notes the hosts that have none. Returns where their paths begin.
std::vector<PathEnd> select_adapters(const Fabric& fabric, const Selector& selector, Selection& selection) {
  const jobs::HostIndex wanted(selector.hosts);
  const auto unnamed = adapters_by_address(fabric, selector.hosts);
  RailFilter rail(selector.rail);
  std::vector<bool> found(selector.hosts.size());
  std::vector<PathEnd> ends;
  std::vector<bool> met(selector.hosts.size());
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.kind != NodeKind::adapter) continue;
    std::vector<std::size_t> hosts = node.host() ? wanted.find(*node.host()) : std::vector<std::size_t>{};
    for (auto [each, end] = unnamed.equal_range(index); each != end; ++each) hosts.push_back(each->second);
    if (hosts.empty() && !selector.hosts.empty()) continue;
    for (const std::size_t host : hosts) met[host] = true;
    if (!rail.passes(node)) continue;
    selection.nodes[index] = true;
    for (const std::size_t host : hosts) found[host] = true;
    for (const Port& port : node.ports) {
      if (hosts.empty() || !port.peer || !fabric.node(*port.peer).is_switch()) continue;
      ends.push_back({port.peer->node, hosts.front()});
    }
  }
  for (std::size_t host = 0; host < found.size(); ++host) {
    if (!found[host]) selection.missing_hosts.push_back(selector.hosts[host]);
    if (!found[host] && met[host]) selection.hosts_without_rail.push_back(selector.hosts[host]);
  }
  if (const std::vector<std::string> unmatched = rail.unmatched(); !unmatched.empty()) {
    selection.unmatched_rails =
        fmt::format("no {}host has {}, which --rail names", selector.hosts.empty() ? "" : "chosen ",
                    fit_width(printable(join(unmatched)), 200));
  }
  if (std::ranges::count(selection.nodes, true) > 0) return ends;

  if (!selection.hosts_without_rail.empty() || selector.hosts.empty()) {
    const std::string seen = rail.devices_seen();
    throw InputError(fmt::format("no adapter's name matches --rail '{}'", printable(*selector.rail)),
                     seen.empty() ? "" : "there are " + seen);
  }
  throw InputError(fmt::format("no host of {} is on {}", fit_width(jobs::compress_host_list(selector.hosts), 400),
                               fabric.gaps.empty() ? "the fabric" : "the part of the fabric that was seen"),
                   "hosts go by a LID, a GID, or the first word of their adapters' names, which 'ibwalk nodes' lists");
}

Gap missing_hosts_gap(const Fabric& fabric, const Selector& selector, const std::vector<std::string>& missing) {
  std::string detail =
      fmt::format("{} not on the fabric{}: {}", counted(missing.size(), "host is", "hosts are"),
                  selector.rail ? " with an adapter that --rail matches" : "", jobs::compress_host_list(missing));
  const std::vector<NodeIndex> unnamed = unnamed_adapters(fabric);
  if (!unnamed.empty()) detail += "; " + describe_unnamed(fabric, unnamed);
  return {{}, Cause::host_not_found, detail};
}

/// Drops gaps that lead only to what is known not to be selected. Any gap may hide a missing host.
void select_gaps(const Fabric& fabric, Selection& selection) {
  for (const Gap& gap : fabric.gaps) {
    const Port* port = gap.at ? fabric.node(*gap.at).find_port(gap.at->port) : nullptr;
    const bool leads_away = port != nullptr && port->peer && !selection.nodes[port->peer->node] &&
                            fabric.node(*port->peer).description.has_value();
    if (!gap.at || (selection.nodes[gap.at->node] && !leads_away) || !selection.missing_hosts.empty()) {
      selection.gaps.push_back(gap);
    }
  }
}

Selection select_all(const Fabric& fabric) {
  Selection selection{.nodes = std::vector<bool>(fabric.nodes.size(), true), .gaps = fabric.gaps};
  std::size_t ports = 0;
  for (const Node& node : fabric.nodes) ports += node.ports.size();
  selection.ports.reserve(ports);
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    for (const Port& port : fabric.nodes[index].ports) selection.ports.push_back({index, port.number});
  }
  return selection;
}

}  // namespace

bool Selection::contains(PortRef port) const { return std::ranges::binary_search(ports, port); }

std::vector<NodeIndex> Selection::node_list() const {
  std::vector<NodeIndex> list;
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    if (nodes[index]) list.push_back(index);
  }
  return list;
}

Selection select_part(const Fabric& fabric, const Selector& selector) {
  if (selector.selects_all()) return select_all(fabric);
  Selection selection{.nodes = std::vector<bool>(fabric.nodes.size())};
  const bool all_switches = selector.hosts.empty();
  std::vector<PathEnd> ends = select_adapters(fabric, {name_hosts(fabric, selector.hosts), selector.rail}, selection);
  for (const PathEnd& end : ends) selection.nodes[end.at] = true;
  const SwitchGraph paths =
      all_switches ? SwitchGraph(fabric.nodes.size()) : shortest_paths(switch_graph(fabric), std::move(ends));
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (all_switches ? fabric.nodes[index].kind != NodeKind::adapter : !paths[index].empty()) {
      selection.nodes[index] = true;
    }
  }

  const auto is_selected = [&](const Node& node, const Port& port, const std::vector<NodeIndex>& next_hops) {
    if (!node.is_switch()) return true;
    if (!port.peer) return all_switches || port.is_unexplored();
    if (all_switches || !fabric.node(*port.peer).is_switch()) return bool{selection.nodes[port.peer->node]};
    return std::ranges::binary_search(next_hops, port.peer->node);
  };
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (!selection.nodes[index]) continue;
    const Node& node = fabric.nodes[index];
    for (const Port& port : node.ports) {
      if (is_selected(node, port, paths[index])) selection.ports.push_back({index, port.number});
    }
  }
  select_gaps(fabric, selection);
  if (selection.unmatched_rails) selection.gaps.push_back({{}, Cause::host_not_found, *selection.unmatched_rails});
  if (!selection.missing_hosts.empty()) {
    selection.gaps.push_back(missing_hosts_gap(fabric, selector, selection.missing_hosts));
  }
  return selection;
}

void narrow(Fabric& fabric, const Selection& selection) {
  fabric.gaps = selection.gaps;
  for (Gap& gap : fabric.gaps) {
    if (!gap.at || selection.contains(*gap.at) || (gap.at->port == 0 && selection.nodes[gap.at->node])) continue;
    gap.detail = fmt::format("at {}{}{}", fabric.label(*gap.at), gap.detail.empty() ? "" : ": ", gap.detail);
    gap.at.reset();
  }
  const std::vector<NodeIndex> kept = selection.node_list();
  for (const NodeIndex index : kept) {
    std::erase_if(fabric.nodes[index].ports.edit(), [&](const Port& port) {
      return !selection.contains({index, port.number});
    });
  }
  const std::size_t managers = fabric.managers ? fabric.managers->size() : 0;
  keep_nodes(fabric, kept);
  // A list without a master says that the subnet has none.
  if (fabric.managers && fabric.managers->size() < managers && fabric.masters().empty()) {
    fabric.managers.reset();
  }
  std::ranges::stable_sort(fabric.gaps, {}, &Gap::at);
}

bool is_excerpt(const Fabric& fabric) {
  return std::ranges::any_of(fabric.nodes,
                             [](const Node& node) { return node.is_switch() && node.ports.size() < node.port_count; });
}

}  // namespace fabric_inspect::topology
