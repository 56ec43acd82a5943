#include "checks/fabric/uplink_census.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace fabric_inspect::checks {

UplinkCensus::UplinkCensus(const CheckContext& context)
    : context_(context), totals_(context.fabric.nodes.size()), most_(context.tiers.height + 1) {
  const auto is_uplink = [&](Link cable) { return context.role(cable.a) == LinkRole::up; };
  for (const Link cable : context.cables | std::views::filter(is_uplink)) {
    std::size_t& most = most_[context.tiers.of[cable.a.node]];
    most = std::max(most, ++totals_[cable.a.node]);
  }
  const auto nodes = std::views::iota(NodeIndex{0}, static_cast<NodeIndex>(totals_.size()));
  if (std::ranges::none_of(nodes, [&](NodeIndex node) { return may_be_short(node); })) return;

  uppers_.resize(totals_.size());
  lowers_.resize(totals_.size());
  for (const Link cable : context.cables | std::views::filter(is_uplink)) {
    std::vector<Upper>& uppers = uppers_[cable.a.node];
    auto upper = std::ranges::lower_bound(uppers, cable.b.node, {}, &Upper::node);
    if (upper == uppers.end() || upper->node != cable.b.node) upper = uppers.insert(upper, {cable.b.node, 0});
    if (upper->cables++ == 0) lowers_[cable.b.node].push_back(cable.a.node);
  }
}

bool UplinkCensus::may_be_short(NodeIndex lower) const {
  const std::size_t most = most_[context_.tiers.of[lower]];
  return totals_[lower] > 0 && totals_[lower] < most && totals_[lower] + count_unexplored(lower) < most;
}

std::optional<UplinkShortfall> UplinkCensus::shortfall(NodeIndex lower) const {
  if (!may_be_short(lower)) return std::nullopt;
  std::vector<NodeIndex> models = like_switches(lower);
  std::map<std::size_t, std::size_t> sizes;
  for (const NodeIndex each : models) ++sizes[totals_[each]];
  const std::size_t due = most_common(sizes);
  if (totals_[lower] + count_unexplored(lower) >= due) return std::nullopt;

  std::erase_if(models, [&](NodeIndex each) { return totals_[each] != due; });
  UplinkShortfall lack{totals_[lower], due, models.size(), lacking_uppers(lower, models), idle_ports(lower, models)};
  // Fewer cables to every one of several switches is a thinner design, not a cable that failed.
  const std::size_t uppers = uppers_[lower].size();
  lack.is_by_design =
      uppers > 1 && lack.uppers.size() == uppers && is_even(lower) && uppers == uppers_[models.front()].size();
  return lack;
}

std::vector<NodeIndex> UplinkCensus::like_switches(NodeIndex lower) const {
  std::map<NodeIndex, std::size_t> shared;
  for (const auto& [upper, cables] : uppers_[lower]) {
    for (const NodeIndex other : lowers_[upper]) ++shared[other];
  }
  std::vector<NodeIndex> like;
  for (const auto& [other, count] : shared) {
    // Half is enough where it is all that the switch has left.
    const std::size_t most = std::max(uppers_[lower].size(), uppers_[other].size());
    const bool is_like = count * 2 > most || (count * 2 == most && count == uppers_[lower].size());
    if (is_like && context_.tiers.of[other] == context_.tiers.of[lower]) like.push_back(other);
  }
  return like;
}

std::size_t UplinkCensus::count_unexplored(NodeIndex lower) const {
  return static_cast<std::size_t>(std::ranges::count_if(context_.fabric.nodes[lower].ports, [&](const Port& port) {
    return port.is_unexplored() && (!port.link->is_up() || context_.is_uplink_port({lower, port.number}));
  }));
}

bool UplinkCensus::is_even(NodeIndex lower) const {
  return std::ranges::all_of(uppers_[lower],
                             [&](const auto& each) { return each.cables == uppers_[lower].front().cables; });
}

std::vector<NodeIndex> UplinkCensus::lacking_uppers(NodeIndex lower, const std::vector<NodeIndex>& models) const {
  std::map<NodeIndex, std::size_t> votes;
  for (const NodeIndex model : models) {
    for (const auto& [upper, cables] : uppers_[model]) {
      const auto own = std::ranges::find(uppers_[lower], upper, &Upper::node);
      if (own == uppers_[lower].end() || own->cables < cables) ++votes[upper];
    }
  }
  std::vector<NodeIndex> lacking;
  for (const auto& [upper, count] : votes) {
    if (count * 2 > models.size()) lacking.push_back(upper);
  }
  return lacking;
}

std::vector<PortNumber> UplinkCensus::idle_ports(NodeIndex lower, const std::vector<NodeIndex>& models) const {
  std::vector<PortNumber> idle;
  for (const Port& port : context_.fabric.nodes[lower].ports) {
    const auto has_uplink = [&](NodeIndex model) {
      const Port* same = context_.fabric.nodes[model].find_port(port.number);
      return same != nullptr && same->peer && context_.role({model, port.number}) == LinkRole::up;
    };
    if (!port.peer && static_cast<std::size_t>(std::ranges::count_if(models, has_uplink)) * 2 > models.size()) {
      idle.push_back(port.number);
    }
  }
  return idle;
}

}  // namespace fabric_inspect::checks
