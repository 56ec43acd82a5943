#include "diff/change.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::diff {

std::string to_string(const Spot& spot) {
  const std::string name = spot.id && is_factory_description(spot.name) ? to_string(*spot.id) : spot.name;
  return spot.port ? name + " port " + std::to_string(*spot.port) : name;
}

void sort_changes(std::vector<Change>& changes) {
  std::ranges::stable_sort(changes, [](const Change& a, const Change& b) {
    if (a.kind != b.kind) return a.kind < b.kind;
    if (a.subject.name != b.subject.name) return natural_less(a.subject.name, b.subject.name);
    return a.subject.port < b.subject.port;
  });
}

bool is_blind(const Node& node, PortNumber port) {
  const Port* found = node.find_port(port);
  if (found != nullptr) return found->is_unexplored();
  return !node.is_switch() || !node.port_count || port <= *node.port_count;
}

}  // namespace fabric_inspect::diff
