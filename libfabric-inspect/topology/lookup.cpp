#include "topology/lookup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"
#include "model/routes.hpp"

namespace fabric_inspect::topology {
namespace {

std::vector<NodeIndex> nodes_where(const Fabric& fabric, auto matches) {
  std::vector<NodeIndex> found;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (matches(fabric.nodes[index])) found.push_back(index);
  }
  return found;
}

/// A managed switch calls itself "MF0;NAME:MODEL/U1".
std::string_view name_within(std::string_view description) {
  const auto parts = split(description, ";:");
  return description.starts_with("MF0;") && parts.size() >= 2 ? parts[1] : description;
}

bool is_called(const Node& node, const std::string& wanted) {
  const auto says = [&](const std::optional<std::string>& text) {
    return text && (name_key(*text) == wanted || name_key(name_within(*text)) == wanted);
  };
  if (says(*node.mapped_name) || says(node.description)) return true;
  return node.host() ? jobs::same_host(*node.host(), wanted) : name_key(short_label(node)) == wanted;
}

bool owns_lid(const Node& node, Lid lid) {
  return std::ranges::any_of(node.ports,
                             [&](const Port& port) { return std::ranges::count(lids_of(port.address), lid) > 0; });
}

std::vector<NodeIndex> look_up_guid(const Fabric& fabric, Guid guid) {
  const auto has_it = [&](const Port& port) { return port.address->port_guid == guid; };
  const auto own = nodes_where(
      fabric, [&](const Node& node) { return node.id.guid == guid || std::ranges::any_of(node.ports, has_it); });
  return own.empty() ? nodes_where(fabric, [&](const Node& node) { return node.system_guid == guid; }) : own;
}

/// What is no host's name and may be given for one: LIDs, GUIDs, and the names of switches.
std::map<std::string, NodeIndex> other_names(const Fabric& fabric) {
  std::map<std::string, NodeIndex> owners;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    owners.emplace(to_string(node.id.guid), index);
    if (node.is_switch()) owners.emplace(name_key(short_label(node)), index);
    for (const Port& port : node.ports) {
      if (port.address->port_guid) owners.emplace(to_string(*port.address->port_guid), index);
      for (const Lid lid : lids_of(port.address)) owners.emplace("lid" + to_string(lid), index);
      if (node.is_switch()) break;
    }
  }
  return owners;
}

}  // namespace

std::vector<NodeIndex> look_up_node(const Fabric& fabric, std::string_view thing) {
  const std::string wanted = name_key(printable(thing));
  if (auto named = nodes_where(fabric, [&](const Node& node) { return is_called(node, wanted); }); !named.empty())
    return named;

  if (const auto lid = parse_lid(wanted)) {
    if (auto owners = nodes_where(fabric, [&](const Node& node) { return owns_lid(node, *lid); }); !owners.empty())
      return owners;
  }
  if (const auto port_guid = parse_gid(wanted)) return look_up_guid(fabric, *port_guid);
  // ibnetdiscover writes "S-" or "H-" before a GUID.
  const bool has_prefix = wanted.starts_with("s-") || wanted.starts_with("h-") || wanted.starts_with("r-");
  const auto guid = parse_guid(wanted.substr(has_prefix ? 2 : 0));
  return guid ? look_up_guid(fabric, *guid) : std::vector<NodeIndex>{};
}

std::vector<NodeIndex> look_up(const Fabric& fabric, std::string_view thing) {
  std::vector<NodeIndex> found = look_up_node(fabric, thing);
  const NameAndPort parts = split_port(thing);
  if (!found.empty() || !parts.has_port()) return found;
  found = look_up_node(fabric, parts.name);
  std::erase_if(found, [&](NodeIndex node) { return !parts.port_of(fabric.nodes[node]); });
  return found;
}

std::vector<NodeIndex> look_up_or_throw(const Fabric& fabric, std::string_view thing) {
  constexpr std::size_t most_suggestions = 4;
  if (auto found = look_up(fabric, thing); !found.empty()) return found;
  refuse_roce_gid(thing);
  if (const NameAndPort parts = split_port(thing); parts.has_port() && !look_up_node(fabric, parts.name).empty()) {
    throw InputError(fmt::format("'{}' has no port {}", parts.name,
                                 parts.port ? std::to_string(*parts.port) : "with the label " + *parts.label),
                     "'ibwalk show' lists its ports");
  }
  std::vector<std::string> similar;
  for (const Node& node : fabric.nodes) {
    if (node.name() && contains_ignoring_case(*node.name(), trim(thing)))
      similar.emplace_back(node.host().value_or(node.label()));
  }
  sort_unique(similar);
  similar.resize(std::min(similar.size(), most_suggestions));
  throw InputError(fmt::format("no host, name, GUID or LID is '{}'{}", thing,
                               fabric.gaps.empty() ? "" : " in the part of the fabric that was seen"),
                   similar.empty() ? "'ibwalk nodes' lists them all" : "these are like it: " + join(similar));
}

std::vector<std::string> resolve_hosts(Fabric& fabric, std::vector<std::string> hosts) {
  jobs::HostIndex real_hosts;
  for (const Node& node : fabric.nodes) {
    if (node.host()) real_hosts.add(*node.host(), 0);
  }
  const auto is_real = [&](const std::string& host) { return real_hosts.contains(host); };
  if (std::ranges::all_of(hosts, is_real)) return hosts;
  const std::map<std::string, NodeIndex> owners = other_names(fabric);
  for (std::string& host : hosts) {
    if (is_real(host)) continue;
    if (lower_case(host) == "port") throw InputError("--hosts takes hosts, not ports", "choose an adapter with --rail");
    refuse_roce_gid(host);
    if (const auto port_guid = parse_gid(host); port_guid && owners.contains(to_string(*port_guid))) {
      host = to_string(*port_guid);
    } else if (const auto lid = parse_lid(host)) {
      host = "lid" + to_string(*lid);
    } else if (const auto guid = parse_guid(host); guid && owners.contains(to_string(*guid))) {
      host = to_string(*guid);
    }
    const auto owner = owners.find(name_key(host));
    if (owner == owners.end()) continue;
    Node& node = fabric.nodes[owner->second];
    if (node.kind != NodeKind::adapter) {
      throw InputError(fmt::format("'{}' is the {} {}, which is no host", host, word(node.kind), node.label()));
    }
    if (!node.host()) node.mapped_name.edit() = host;
    host = *node.host();
  }
  std::set<std::string> seen;
  std::erase_if(hosts, [&](const std::string& host) { return !seen.insert(host).second; });
  return hosts;
}

}  // namespace fabric_inspect::topology
