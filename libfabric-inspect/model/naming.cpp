#include "model/naming.hpp"

#include "base/text.hpp"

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

NameAndPort split_port(std::string_view text) {
  text = trim(text);
  const std::size_t last = text.find_last_of(": ");
  const auto port = last == text.npos ? std::nullopt : parse_number<PortNumber>(text.substr(last + 1));
  if (!port) return {text};
  const std::string_view before = trim(text.substr(0, last));
  if (text[last] == ':') return {before, port};
  constexpr std::string_view mark = " port";
  return lower_case(before).ends_with(mark) ? NameAndPort{trim(before.substr(0, before.size() - mark.size())), port}
                                            : NameAndPort{text};
}

}  // namespace fabric_inspect
