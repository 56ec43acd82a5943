#include "model/naming.hpp"

#include "base/text.hpp"
#include "model/panel.hpp"

namespace fabric_inspect {

bool has_own_name(const Node& node) {
  if (node.kind == NodeKind::adapter) return node.host().has_value();
  return node.name() && !trim(*node.name()).empty() && !is_factory_description(*node.name());
}

std::string distinct_label(const Node& node) {
  const bool is_factory_text = node.name() && is_factory_description(*node.name());
  return is_factory_text && node.kind != NodeKind::aggregation ? to_string(node.id) : node.label();
}

std::string short_label(const Node& node) {
  std::string label = distinct_label(node);
  const std::size_t colon = label.rfind(':');
  if (!node.is_switch() || !label.starts_with("MF0;") || colon == std::string::npos || colon == 4) return label;
  const std::vector<std::string_view> parts = split(std::string_view(label).substr(colon), "/");
  std::string name = label.substr(4, colon - 4);
  if (parts.size() == 3) name.append("/").append(parts[1]);
  if (parts.size() > 1 && parts.back() != "U1") name.append("/").append(parts.back());
  return name;
}

std::string host_or_label(const Node& node) { return node.host() ? std::string(*node.host()) : short_label(node); }

std::string name_key(std::string_view name) {
  std::string key;
  for (const std::string_view word : split(name)) key.append(key.empty() ? "" : " ").append(word);
  return lower_case(key);
}

std::optional<PortNumber> NameAndPort::port_of(const Node& node) const {
  if (label) return find_port_by_label(node, *label);
  return port && node.find_port(*port) != nullptr ? port : std::nullopt;
}

NameAndPort split_port(std::string_view text) {
  text = trim(text);
  if (const std::size_t open = text.rfind(" ("); open != text.npos && text.ends_with(')')) {
    if (NameAndPort before = split_port(text.substr(0, open)); before.port) return before;
  }
  const std::size_t last = text.find_last_of(": ");
  if (last == text.npos) return {text};
  NameAndPort parts{trim(text.substr(0, last)), parse_number<PortNumber>(text.substr(last + 1)),
                    parse_panel_label(text.substr(last + 1))};
  constexpr std::string_view mark = " port";
  const bool has_mark = text[last] == ' ' && lower_case(parts.name).ends_with(mark);
  if (has_mark) parts.name = trim(parts.name.substr(0, parts.name.size() - mark.size()));
  return parts.label || (parts.port && (has_mark || text[last] == ':')) ? parts : NameAndPort{text};
}

}  // namespace fabric_inspect
