#include "checks/fabric/rails.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "topology/name_numbers.hpp"

namespace fabric_inspect::checks {

const Rail* RailedHost::rail(std::string_view rail_name) const {
  const auto found = std::ranges::lower_bound(rails, rail_name, {}, &Rail::name);
  return found != rails.end() && found->name == rail_name ? &*found : nullptr;
}

HostMap::HostMap(const Fabric& fabric) {
  topology::NameNumbers numbers(fabric.nodes.size());
  std::vector<std::pair<std::size_t, Rail>> by_host;
  by_host.reserve(fabric.nodes.size());
  hosts.reserve(fabric.nodes.size());
  on_leaf_.reserve(fabric.nodes.size());
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    const auto host = node.host();
    if (!host) continue;
    const std::size_t number = numbers.add(*host);
    if (number == hosts.size()) hosts.push_back({*host});
    const std::string_view device = trim(trim(*node.name()).substr(host->size()));
    for (const Port& port : node.ports) {
      if (!port.peer || !fabric.node(*port.peer).is_switch()) continue;
      const std::string name = port.number == 1 ? std::string(device) : fmt::format("{} port {}", device, port.number);
      by_host.emplace_back(number, Rail{*rail_names_.insert(name).first, {index, port.number}, *port.peer});
      on_leaf_.emplace_back(port.peer->node, number);
    }
  }
  std::ranges::sort(on_leaf_);
  on_leaf_.erase(std::unique(on_leaf_.begin(), on_leaf_.end()), on_leaf_.end());

  // Of a host's adapters with one name, the first counts.
  std::ranges::stable_sort(by_host, {}, [](const auto& each) { return std::pair(each.first, each.second.name); });
  rails_.reserve(by_host.size());
  for (const auto& [number, rail] : by_host) {
    std::span<const Rail>& rails = hosts[number].rails;
    if (!rails.empty() && rails.back().name == rail.name) continue;
    rails = {&rails_.emplace_back(rail) - rails.size(), rails.size() + 1};
  }
  find_builds();
}

void HostMap::find_builds() {
  std::map<Build, std::size_t> numbers;
  Build build;
  for (RailedHost& host : hosts) {
    build.resize(host.rails.size());
    std::ranges::transform(host.rails, build.begin(), &Rail::name);
    host.build = numbers.try_emplace(build, builds.size()).first->second;
    if (host.build == builds.size()) builds.push_back(build);
  }
}

std::vector<std::size_t> HostMap::neighbours(std::size_t host, std::size_t shared_leaves) const {
  std::set<NodeIndex> leaves;
  for (const Rail& rail : hosts[host].rails) leaves.insert(rail.leaf.node);
  std::map<std::size_t, std::size_t> shared;
  for (const NodeIndex leaf : leaves) {
    for (const auto& each : std::ranges::equal_range(on_leaf_, leaf, {}, &std::pair<NodeIndex, std::size_t>::first))
      ++shared[each.second];
  }
  std::vector<std::size_t> others;
  for (const auto& [other, count] : shared) {
    if (other != host && count >= shared_leaves) others.push_back(other);
  }
  return others;
}

}  // namespace fabric_inspect::checks
