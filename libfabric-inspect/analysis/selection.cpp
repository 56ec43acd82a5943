#include "analysis/selection.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "analysis/shortest_paths.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"

namespace fabric_inspect {
namespace {

constexpr std::size_t kMostRailPatterns = 1000;

/// Shell patterns. A bracket with a list or range of numbers counts as in a host list, so "[8-11]" is four adapters.
std::vector<std::string> rail_patterns(std::string_view rail) {
  std::vector<std::string> patterns;
  while (!rail.empty()) {
    std::size_t size = 0;
    for (bool inside = false; size < rail.size() && (inside || rail[size] != ','); ++size) {
      inside = rail[size] == '[' || (inside && rail[size] != ']');
    }
    const std::string_view pattern = trim(rail.substr(0, size));
    rail.remove_prefix(std::min(size + 1, rail.size()));
    std::vector<std::string> expanded{std::string(pattern)};
    if (pattern.find_first_of(",-", pattern.find('[')) < pattern.find(']') && split(pattern).size() == 1) {
      try {
        expanded = expand_host_list(pattern);
      } catch (const InputError&) {  // such as "[a-c]", which is the shell's
      }
    }
    patterns.insert(patterns.end(), expanded.begin(), expanded.end());
    if (patterns.size() > kMostRailPatterns) {
      throw InputError(fmt::format("--rail is past the limit of {} names", with_commas(kMostRailPatterns)));
    }
  }
  return patterns;
}

class RailFilter {
 public:
  explicit RailFilter(const std::optional<std::string>& rail) {
    if (rail) patterns_ = rail_patterns(*rail);
  }

  bool passes(const Node& adapter) {
    if (!patterns_) return true;
    const std::string name = adapter.label();
    const std::string device(trim(std::string_view(name).substr(adapter.host().value_or("").size())));
    const auto [verdict, is_new] = by_device_.try_emplace(device);
    if (is_new) verdict->second = matches(device) || matches(device.substr(0, device.find(' ')));
    return verdict->second || matches(name);
  }

  std::string devices_seen() const {
    std::vector<std::string> names;
    for (const auto& [device, passed] : by_device_) {
      if (is_plain_host_name(device)) names.push_back(device);
    }
    return std::string(fit_width(compress_host_list(names), 200));
  }

 private:
  bool matches(const std::string& name) const {
    return std::ranges::any_of(*patterns_, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
    });
  }

  std::optional<std::vector<std::string>> patterns_;
  std::map<std::string, bool> by_device_;
};

/// Selects the adapters, and notes the hosts that have none. Returns where their paths begin.
std::vector<PathEnd> select_adapters(const Fabric& fabric, const Selector& selector, Selection& selection) {
  const HostIndex wanted(selector.hosts);
  RailFilter rail(selector.rail);
  std::vector<bool> found(selector.hosts.size());
  std::vector<PathEnd> ends;
  bool met_a_host = false;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.kind != NodeKind::adapter) continue;
    const std::vector<std::size_t> hosts = node.host() ? wanted.find(*node.host()) : std::vector<std::size_t>{};
    if (hosts.empty() && !selector.hosts.empty()) continue;
    met_a_host = true;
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
  }
  if (std::ranges::count(selection.nodes, true) > 0) return ends;
  if (met_a_host || selector.hosts.empty()) {
    const std::string seen = rail.devices_seen();
    throw InputError(fmt::format("no adapter's name matches --rail '{}'", printable(*selector.rail)),
                     seen.empty() ? "" : "there are " + seen);
  }
  throw InputError(fmt::format("no host of {} is on {}", fit_width(compress_host_list(selector.hosts), 400),
                               fabric.gaps.empty() ? "the fabric" : "the part of the fabric that was seen"),
                   "hosts go by the first word of their adapters' names, which 'ibwalk' lists");
}

Gap missing_hosts_gap(const Fabric& fabric, const Selector& selector, const std::vector<std::string>& missing) {
  std::string detail =
      fmt::format("{} not on the fabric{}: {}", counted(missing.size(), "host is", "hosts are"),
                  selector.rail ? " with an adapter that --rail matches" : "", compress_host_list(missing));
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

}  // namespace

bool Selection::contains(PortRef port) const { return std::ranges::binary_search(ports, port); }

Selection select_part(const Fabric& fabric, const Selector& selector) {
  Selection selection{.nodes = std::vector<bool>(fabric.nodes.size(), selector.selects_all())};
  const bool all_switches = selector.hosts.empty();
  std::vector<PathEnd> ends;
  if (!selector.selects_all()) ends = select_adapters(fabric, selector, selection);
  for (const PathEnd& end : ends) selection.nodes[end.at] = true;
  const SwitchGraph paths = shortest_paths(switch_graph(fabric), std::move(ends));
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (all_switches ? fabric.nodes[index].kind != NodeKind::adapter : !paths[index].empty()) {
      selection.nodes[index] = true;
    }
  }

  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (!selection.nodes[index]) continue;
    const Node& node = fabric.nodes[index];
    for (const Port& port : node.ports) {
      const bool is_selected = !port.peer ? all_switches || !node.is_switch() || port.is_unexplored()
                               : !all_switches && node.is_switch() && fabric.node(*port.peer).is_switch()
                                   ? std::ranges::binary_search(paths[index], port.peer->node)
                                   : !node.is_switch() || selection.nodes[port.peer->node];
      if (is_selected) selection.ports.push_back({index, port.number});
    }
  }
  select_gaps(fabric, selection);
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
  std::vector<NodeIndex> kept;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (!selection.nodes[index]) continue;
    kept.push_back(index);
    std::erase_if(fabric.nodes[index].ports, [&](const Port& port) {
      return !selection.contains({index, port.number});
    });
  }
  keep_nodes(fabric, kept);
  std::ranges::stable_sort(fabric.gaps, {}, &Gap::at);
}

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

}  // namespace fabric_inspect
