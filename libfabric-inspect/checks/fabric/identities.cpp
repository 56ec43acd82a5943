// What should be unique.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "checks/fabric/check_functions.hpp"
#include "model/naming.hpp"
#include "model/routes.hpp"
#include "topology/name_numbers.hpp"

namespace fabric_inspect::checks {
namespace {

/// An adapter's first port, so that its cable is named too; all of a switch.
PortRef whole(const Fabric& fabric, NodeIndex index) {
  const Node& node = fabric.nodes[index];
  return {index, node.is_switch() || node.ports.empty() ? PortNumber{0} : node.ports.front().number};
}

/// A fault that all of several places share. It is reported at the second.
Fault clash(const CheckContext& context, const std::vector<PortRef>& places, std::string_view shared,
            std::string many) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  std::vector<std::string> cables;
  for (const PortRef place : std::span(places).first(std::min(places.size(), kMostNamed))) {
    names.push_back(distinct_label(context.fabric.node(place)));
    cables.push_back(fmt::format("{} ({})", context.ends(place), to_string(context.fabric.node(place).id.guid)));
  }
  if (places.size() > kMostNamed) cables.push_back(fmt::format("and {} more", with_commas(places.size() - kMostNamed)));
  const bool names_tell = places.size() == 2 && names[0] != names[1];
  return {
      .severity = Severity::error,
      .at = places[1],
      .summary = fmt::format("{} share {}", names_tell ? join(names, " and ") : counted(places.size(), "node"), shared),
      .evidence = join(cables),
      .kind = {std::move(many)},
      .concerns = places,
      .also_at = places};
}

/// The places that have something, such as a GUID.
template <class Key>
using Holders = std::vector<std::pair<Key, PortRef>>;

/// Only the keys that several places have. Those stay in the order given.
template <class Key>
std::map<Key, std::vector<PortRef>> shared_among(Holders<Key> holders) {
  const auto key = &Holders<Key>::value_type::first;
  if (!std::ranges::is_sorted(holders, {}, key)) std::ranges::stable_sort(holders, {}, key);
  std::map<Key, std::vector<PortRef>> shared;
  for (std::size_t i = 1; i < holders.size(); ++i) {
    if (holders[i].first != holders[i - 1].first) continue;
    shared.try_emplace(holders[i].first, 1, holders[i - 1].second).first->second.push_back(holders[i].second);
  }
  return shared;
}

/// Each address once: a switch has one, and so have the planes of an adapter's port.
void for_each_address(const Fabric& fabric, auto visit) {
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.is_inside_a_switch()) continue;
    for (const Port& port : node.ports) {
      const auto is_twin = [&](const Port& other) {
        return other.address->port_guid == port.address->port_guid && other.address->lid == port.address->lid;
      };
      if (&*std::ranges::find_if(node.ports, is_twin) != &port) continue;
      visit(PortRef{index, node.is_switch() ? PortNumber{0} : port.number}, port.address);
      if (node.is_switch()) break;
    }
  }
}

Fault nameless(const CheckContext& context, NodeIndex index) {
  const Node& node = context.fabric.nodes[index];
  const PortRef at = whole(context.fabric, index);
  const Port* port = node.find_port(at.port);
  const std::string where = port != nullptr && port->peer ? " at " + context.fabric.label(*port->peer) : "";
  return {.severity = Severity::note,
          .at = at,
          .summary = fmt::format("{} {}{} has no name of its own", word(node.kind), to_string(node.id), where),
          .evidence = fmt::format("the description is '{}'", node.label()),
          .remedy = "run rdma-ndd on the hosts, and name switches in a --node-name-map",
          .kind = {"nodes have a factory description, not a name"}};
}

}  // namespace

Faults check_duplicate_guid(const CheckContext& context) {
  const Fabric& fabric = context.fabric;
  Holders<Guid> of_nodes, of_ports;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (!node.is_inside_a_switch()) of_nodes.emplace_back(node.id.guid, whole(fabric, index));
  }
  // A port's GUID may well be that of another node, but not that of another node's port.
  auto node_holders = shared_among(std::move(of_nodes));
  for_each_address(fabric, [&](PortRef place, const Address& address) {
    if (address.port_guid && !node_holders.contains(fabric.node(place).id.guid))
      of_ports.emplace_back(*address.port_guid, place);
  });
  auto holders = shared_among(std::move(of_ports));
  for (auto& [guid, places] : holders)
    places.erase(std::ranges::unique(places, {}, &PortRef::node).begin(), places.end());

  Faults faults;
  for (const auto* each : {&node_holders, &holders}) {
    for (const auto& [guid, places] : *each) {
      if (places.size() < 2) continue;
      const std::string shared = fmt::format("the {} GUID {}", each == &holders ? "port" : "node", to_string(guid));
      faults.push_back(clash(context, places, shared, "GUIDs are in use more than once"));
    }
  }
  for (const Gap& gap : fabric.gaps) {
    if (gap.cause != Cause::duplicate_guid || !gap.at || !faults.empty()) continue;
    faults.push_back({.severity = Severity::error,
                      .at = gap.at,
                      .summary = fmt::format("{} leads to a node whose GUID another has too", fabric.label(*gap.at)),
                      .evidence = gap.detail});
  }
  // A file can be two dumps joined, or edited.
  const bool is_from_hardware = fabric.source == Provenance::live || fabric.source == Provenance::demo;
  for (Fault& fault : faults) {
    fault.remedy = is_from_hardware
                       ? "compare each device's GUID with its label; give a wrong one its own with flint's sg command"
                       : "see with ibdoctor on the live fabric whether it is so: a file alone does not show it";
  }
  return faults;
}

Faults check_duplicate_lid(const CheckContext& context) {
  Holders<unsigned> holders;
  for_each_address(context.fabric, [&](PortRef place, const Address& address) {
    for (const Lid lid : lids_of(address)) holders.emplace_back(raw(lid), place);
  });
  Faults faults;
  std::set<std::vector<PortRef>> reported;
  for (const auto& [lid, places] : shared_among(std::move(holders))) {
    if (!reported.insert(places).second) continue;
    // The subnet manager takes nodes with one GUID for one node.
    const bool share_guid = context.fabric.node(places[0]).id.guid == context.fabric.node(places[1]).id.guid &&
                            places[0].node != places[1].node;
    if (share_guid && context.rules.chooses(Check::duplicate_guid)) continue;
    faults.push_back(clash(context, places, fmt::format("LID {}", lid), "LIDs are in use more than once"));
    faults.back().remedy = "make the subnet manager sweep (opensm: SIGHUP); if that does not help, clear its guid2lid";
  }
  return faults;
}

Faults check_duplicate_description(const CheckContext& context) {
  const Fabric& fabric = context.fabric;
  Faults faults;
  topology::NameNumbers numbers(fabric.nodes.size());
  Holders<std::size_t> by_number;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.is_inside_a_switch() || !node.name()) continue;
    if (node.kind == NodeKind::adapter ? !node.host() : is_factory_description(*node.name())) {
      faults.push_back(nameless(context, index));
    } else if (const std::string_view name = trim(*node.name()); !name.empty()) {
      by_number.emplace_back(numbers.add(name), whole(fabric, index));
    }
  }
  std::map<std::string, std::vector<PortRef>> holders;
  for (auto& [number, places] : shared_among(std::move(by_number))) {
    const Node& first = fabric.node(places.front());
    holders[first.label()] = std::move(places);
  }
  for (const auto& [name, places] : holders) {
    const Node& first = fabric.node(places.front());
    const auto is_same_box = [&](PortRef place) {
      const Node& node = fabric.node(place);
      return node.id.guid == first.id.guid ||
             (raw(node.system_guid.value_or(Guid{})) != 0 && node.system_guid == first.system_guid);
    };
    if (std::ranges::all_of(places, is_same_box)) continue;
    // One host can call all its adapters by its own name, but it cannot have two of "mlx5_0".
    const bool are_two_hosts = first.host() && first.host() != name;
    Fault& fault = faults.emplace_back(
        clash(context, places, fmt::format("the name '{}'", name), "names are in use more than once"));
    fault.severity = are_two_hosts ? Severity::warning : Severity::note;
    fault.remedy = "give each its own: correct the host name and restart rdma-ndd, or use a --node-name-map";
  }
  return faults;
}

}  // namespace fabric_inspect::checks
