#include "diff/change.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/panel.hpp"

namespace fabric_inspect::diff {

std::string title_of(ChangeKind kind) {
  std::string title(word(kind));
  std::ranges::replace(title, '_', ' ');
  return title;
}

std::string_view remedy_for(ChangeKind kind) {
  using enum ChangeKind;
  switch (kind) {
    case switch_gone:
    case host_gone:
    case adapter_gone: return "see whether it has power, then look at its cables";
    case cable_gone:
    case cable_missing: return "plug the cable in; if it is, reseat or replace it";
    case cables_swapped: return "exchange the two plugs";
    case cable_moved:
    case wrong_port: return "move the cable to where it belongs";
    case cable_extra: return "take the cable out, or add it to the plan";
    case cable_slow:
    case link_narrower:
    case link_slower:
    case errors_risen: return "reseat, clean or replace the cable";
    case not_seen: return "look again once it answers, or has its name";
    default: return "nothing, if it was meant";
  }
}

Spot spot_of(const Fabric& fabric, PortRef ref) {
  const Node& node = fabric.node(ref);
  return {node.id, node.label(), ref.port, panel_label(node, ref.port), module_serial(node, ref.port)};
}

std::string to_string(const Spot& spot) {
  const std::string name = spot.id && is_factory_description(spot.name) ? to_string(*spot.id) : spot.name;
  return spot.port ? name + " port " + number_and_label(*spot.port, spot.label) : name;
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
