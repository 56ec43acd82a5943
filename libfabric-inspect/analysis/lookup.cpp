#include "analysis/lookup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fabric_inspect {
namespace {

std::vector<NodeIndex> nodes_where(const Fabric& fabric, auto matches) {
  std::vector<NodeIndex> found;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    if (matches(fabric.nodes[index])) found.push_back(index);
  }
  return found;
}

/// Without regard to the blanks between words either.
std::string comparable(std::string_view text) {
  const auto words = split(text);
  return lower_case(join({words.begin(), words.end()}, " "));
}

/// A managed switch calls itself "MF0;NAME:MODEL/U1".
std::string_view name_within(std::string_view description) {
  const auto parts = split(description, ";:");
  return description.starts_with("MF0;") && parts.size() >= 2 ? parts[1] : description;
}

bool is_called(const Node& node, const std::string& wanted) {
  const auto says = [&](const std::optional<std::string>& text) {
    return text && (comparable(*text) == wanted || comparable(name_within(*text)) == wanted);
  };
  if (says(node.mapped_name) || says(node.description)) return true;
  const std::string host = lower_case(node.host().value_or(""));
  return !host.empty() && (host == wanted || host.starts_with(wanted + ".") || wanted.starts_with(host + "."));
}

bool owns_lid(const Node& node, std::uint16_t lid) {
  return std::ranges::any_of(node.ports, [&](const Port& port) {
    const auto& [guid, base, lmc, sm_lid, capabilities] = port.address;
    return base && lid >= raw(*base) && lid - raw(*base) < 1 << lmc.value_or(0);
  });
}

std::vector<NodeIndex> look_up_guid(const Fabric& fabric, Guid guid) {
  const auto has_it = [&](const Port& port) { return port.address.port_guid == guid; };
  const auto own = nodes_where(
      fabric, [&](const Node& node) { return node.id.guid == guid || std::ranges::any_of(node.ports, has_it); });
  return own.empty() ? nodes_where(fabric, [&](const Node& node) { return node.system_guid == guid; }) : own;
}

}  // namespace

std::optional<Lid> parse_lid(std::string_view name) {
  const std::string text = lower_case(name);
  std::string_view number = text;
  if (number.starts_with("lid")) number.remove_prefix(std::min(number.find_first_not_of(" -:=", 3), number.size()));
  return assigned_lid(parse_decimal_or_hex<std::uint16_t>(number).value_or(0));
}

std::vector<NodeIndex> look_up(const Fabric& fabric, std::string_view thing) {
  const std::string wanted = comparable(printable(thing));
  if (auto named = nodes_where(fabric, [&](const Node& node) { return is_called(node, wanted); }); !named.empty())
    return named;

  if (const auto lid = parse_lid(wanted)) {
    if (auto owners = nodes_where(fabric, [&](const Node& node) { return owns_lid(node, raw(*lid)); }); !owners.empty())
      return owners;
  }
  // ibnetdiscover writes "S-" or "H-" before a GUID.
  const bool has_prefix = wanted.starts_with("s-") || wanted.starts_with("h-") || wanted.starts_with("r-");
  const auto guid = parse_guid(wanted.substr(has_prefix ? 2 : 0));
  return guid ? look_up_guid(fabric, *guid) : std::vector<NodeIndex>{};
}

std::vector<NodeIndex> look_up_or_throw(const Fabric& fabric, std::string_view thing) {
  constexpr std::size_t most_suggestions = 4;
  if (auto found = look_up(fabric, thing); !found.empty()) return found;
  std::vector<std::string> similar;
  for (const Node& node : fabric.nodes) {
    if (node.name() && contains_ignoring_case(*node.name(), trim(thing)))
      similar.emplace_back(node.host().value_or(node.label()));
  }
  std::ranges::sort(similar, natural_less);
  similar.erase(std::unique(similar.begin(), similar.end()), similar.end());
  similar.resize(std::min(similar.size(), most_suggestions));
  throw InputError(fmt::format("no host, name, GUID or LID is '{}'{}", thing,
                               fabric.gaps.empty() ? "" : " in the part of the fabric that was seen"),
                   similar.empty() ? "'ibwalk nodes' lists them all" : "these are like it: " + join(similar));
}

}  // namespace fabric_inspect
