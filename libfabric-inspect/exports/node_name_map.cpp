#include "exports/node_name_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "base/text.hpp"
#include "exports/exports.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::exports {

namespace {

/// "leaf-gpu01-mlx5_3": the first host, and its adapter where that tells the leaves of several rails apart. A switch
/// above the leaves has no hosts to go by, and no number that would stay when another is added.
std::string name_from_place(const Fabric& fabric, const topology::Tiers& tiers, NodeIndex index,
                            const std::map<std::string_view, unsigned>& adapters_of) {
  const Node* first = nullptr;
  for (const Port& port : fabric.nodes[index].ports) {
    const Node* peer = port.peer && tiers.is_leaf(index) ? &fabric.node(*port.peer) : nullptr;
    if (peer == nullptr || !peer->host() || !jobs::is_plain_host_name(*peer->host())) continue;
    if (first == nullptr || natural_less(peer->label(), first->label())) first = peer;
  }
  std::string name = topology::tier_name(tiers.of[index]);
  std::erase(name, ' ');
  if (first == nullptr) return fmt::format("{}-{:06x}", name, raw(fabric.nodes[index].id.guid) & 0xFF'FFFF);
  name.append("-").append(jobs::short_host_name(*first->host()));
  const std::string label = first->label();
  const std::vector<std::string_view> parts = split(label);
  if (adapters_of.at(*first->host()) > 1 && parts.size() > 1) name.append("-").append(parts[1]);
  return name;
}

}  // namespace

void write_node_name_map(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                         const saved::NameMap& known) {
  std::map<Guid, std::string> absent(known.begin(), known.end());
  std::map<std::string_view, unsigned> adapters_of;
  for (const Node& node : fabric.nodes) {
    if (node.host()) ++adapters_of[*node.host()];
    absent.erase(node.id.guid);
  }
  std::vector<std::pair<NodeIndex, std::string>> names;
  std::map<std::string, unsigned> own_uses, uses;
  for (const auto& [guid, name] : absent) ++uses[name_key(name)];
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (!node.is_switch() && !*node.mapped_name) continue;
    const bool has_name = has_own_name(node) || !node.is_switch();
    std::string name = has_name ? node.label() : name_from_place(fabric, tiers, index, adapters_of);
    std::ranges::replace(name, '"', '\'');  // the format has no escapes
    ++uses[name_key(name)];
    if (has_name) ++own_uses[name_key(name)];
    names.emplace_back(index, std::move(name));
  }

  out << "# A node name map, written by ibwalk.\n";
  for (const std::string& note : export_notes(fabric)) out << "# " << note << '\n';
  for (const auto& [index, name] : names) {
    const Node& node = fabric.nodes[index];
    const bool is_shared = node.is_switch() && (has_own_name(node) ? own_uses : uses)[name_key(name)] > 1;
    out << fmt::format("{} \"{}{}\"\n", to_string(node.id.guid), name,
                       is_shared ? fmt::format("-{:016x}", raw(node.id.guid)) : "");
  }
  if (!absent.empty()) out << "# Kept from the earlier map, and not seen now.\n";
  for (const auto& [guid, name] : absent) out << fmt::format("{} \"{}\"\n", to_string(guid), name);
}

}  // namespace fabric_inspect::exports
