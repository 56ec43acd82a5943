#include "diff/plan/plan_names.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::diff {
namespace {

std::string without_domain(std::string_view name) {
  const std::string_view host = name.substr(0, name.find(' '));
  return std::string(jobs::short_host_name(host)).append(name.substr(host.size()));
}

}  // namespace

PlanNames::PlanNames(const Fabric& fabric) : fabric_(fabric) {
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    const std::string label = node.label();
    add(label, index);
    if (*node.mapped_name && node.description) add(*node.description, index);
    if (node.is_switch() && has_own_name(node)) add(short_label(node), index);
    if (!node.host()) continue;
    add(*node.host(), index, true);
    if (jobs::short_host_name(*node.host()) == *node.host()) continue;
    add(without_domain(label), index);
    add(jobs::short_host_name(*node.host()), index, true);
  }
}

void PlanNames::add(std::string_view name, NodeIndex node, bool is_host) {
  Namesakes& namesakes = by_name_[name_key(name)];
  if (namesakes.nodes.empty() || namesakes.nodes.back() != node) namesakes.nodes.push_back(node);
  namesakes.is_host = namesakes.is_host || is_host;
}

const Namesakes& PlanNames::find(std::string_view name) {
  std::string key = name_key(name);
  if (const std::size_t mark = key.find_first_of("/:"); mark != std::string::npos && !by_name_.contains(key)) {
    std::string with_blank = name_key(std::string(key).replace(mark, 1, " "));
    if (by_name_.contains(without_domain(with_blank))) key = std::move(with_blank);
  }
  if (const auto found = by_name_.find(key); found != by_name_.end()) return found->second;
  Namesakes namesakes;
  if (const auto shorter = by_name_.find(without_domain(key)); shorter != by_name_.end()) {
    namesakes = shorter->second;
    std::erase_if(namesakes.nodes, [&](NodeIndex index) {
      const auto host = fabric_.nodes[index].host();
      return host && !jobs::same_host(*host, std::string_view(key).substr(0, key.find(' ')));
    });
  } else if (const auto guid = key.starts_with("0x") ? parse_guid(key) : std::nullopt) {
    if (const auto node = fabric_.find({*guid})) namesakes = {.nodes = {*node}, .is_guid = true};
  }
  return by_name_[key] = std::move(namesakes);
}

}  // namespace fabric_inspect::diff
