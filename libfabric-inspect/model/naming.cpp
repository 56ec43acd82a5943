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

}  // namespace fabric_inspect
