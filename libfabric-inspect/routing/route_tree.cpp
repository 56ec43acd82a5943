#include "routing/route_tree.hpp"

#include <algorithm>
#include <utility>

namespace fabric_inspect::routing {

void RouteTree::add_sender(NodeIndex on_switch) {
  const Number number = number_of(on_switch);
  ++switches_[number].senders;
  if (!std::exchange(switches_[number].is_start, true)) starts_.push_back(number);
}

RouteTree::Number RouteTree::number_of(NodeIndex node) {
  if (numbers_[node] != kNone) return numbers_[node];
  const std::vector<Port>& ports = fabric_.nodes[node].ports.items();
  switches_.push_back({.node = node,
                       .first_port = static_cast<std::uint32_t>(onward_.size()),
                       .ports = static_cast<std::uint16_t>(ports.empty() ? 0 : ports.back().number + 1)});
  onward_.resize(onward_.size() + switches_.back().ports, kNone);
  return numbers_[node] = static_cast<Number>(switches_.size() - 1);
}

void RouteTree::load_block(Switch& into, std::size_t block) const {
  into.block = static_cast<std::uint16_t>(block);
  into.exits.fill(ForwardingTable::kNoRoute);
  const ForwardingTable* table = fabric_.nodes[into.node].routes.get();
  const auto exits = table != nullptr && block < table->block_count() ? table->block(block) : std::nullopt;
  if (!exits) return;
  const std::size_t up_to_top = table->top() + 1U - block * ForwardingTable::kBlockSize;
  std::copy_n(exits->begin(), std::min(exits->size(), up_to_top), into.exits.begin());
}

inline RouteTree::Number RouteTree::take_step(Number at, PortRef to, Lid lid, RouteStep& step) {
  Switch& here = switches_[at];
  if (here.block != ForwardingTable::block_of(lid)) load_block(here, ForwardingTable::block_of(lid));
  const PortNumber exit = here.exits[raw(lid) % ForwardingTable::kBlockSize];
  const Number next = exit < here.ports && here.node != to.node ? onward_[here.first_port + exit] : kNone;
  if (next == kNone) return take_new_step(at, to, lid, step);
  step.exit.node = here.node;
  step.exit.port = exit;
  return next;
}

RouteTree::Number RouteTree::take_new_step(Number at, PortRef to, Lid lid, RouteStep& step) {
  step = forward(fabric_, switches_[at].node, to, lid);
  if (step.end) return kNone;
  const Number next = number_of(fabric_.port(step.exit).peer->node);
  return onward_[switches_[at].first_port + step.exit.port] = next;
}

/// Follows the tables until they end or reach a switch that is already in the tree.
inline void RouteTree::add_branch(Number start, PortRef to, Lid lid) {
  const std::uint32_t first = branches_.back();
  std::uint32_t end = first, links = 0;  // `links` are those from the last switch
  for (Number at = start;;) {
    switches_[at].tree = tree_;
    switches_[at].visit = end++;
    RouteVisit& visit = visits_.emplace_back();
    at = take_step(at, to, lid, visit.step);
    if (at == kNone) {
      links = visit.step.end == RouteEnd::arrived ? 1 : 0;
      break;
    }
    if (switches_[at].tree != tree_) {
      visit.next = end;
      continue;
    }
    if (const std::uint32_t known = switches_[at].visit; known < first) {
      visit.next = known;
      links = visits_[known].links == 0 ? 0 : visits_[known].links + 1;
    } else {
      const auto cycle = std::span(visits_).subspan(known);
      std::ranges::min_element(cycle, {}, [](const RouteVisit& each) { return each.step.exit; })->step.end =
          RouteEnd::loop;
    }
    break;
  }
  for (std::uint32_t i = end; links != 0 && i-- > first;) visits_[i].links = links++;
  branches_.push_back(end);
}

std::span<const RouteVisit> RouteTree::grow(PortRef to, Lid lid) {
  ++tree_;
  visits_.clear();
  branches_.assign(1, 0);
  for (const Number start : starts_) {
    if (switches_[start].senders == 0) continue;
    if (switches_[start].tree != tree_) add_branch(start, to, lid);
    RouteVisit& visit = visits_[switches_[start].visit];
    visit.senders = visit.starting = switches_[start].senders;
  }
  // A branch flows only into itself and into earlier ones.
  for (std::size_t branch = branches_.size() - 1; branch > 0; --branch) {
    for (std::uint32_t i = branches_[branch - 1], end = branches_[branch]; i < end; ++i) {
      if (visits_[i].next != RouteVisit::kLast) visits_[visits_[i].next].senders += visits_[i].senders;
    }
  }
  return visits_;
}

}  // namespace fabric_inspect::routing
