#include "routing/route_sweep.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "model/routes.hpp"

namespace fabric_inspect::routing {
namespace {

class RouteTree {
 public:
  explicit RouteTree(const Fabric& fabric) : fabric_(fabric), visit_of_(fabric.nodes.size(), kNone) {}

  /// `senders` counts the sending ports on each of the `starts`, by node index.
  std::span<const RouteVisit> grow(PortRef to, Lid lid, std::span<const NodeIndex> starts,
                                   std::span<const std::uint32_t> senders) {
    for (const RouteVisit& visit : visits_) visit_of_[visit.step.exit.node] = kNone;
    visits_.clear();
    branches_.assign(1, 0);
    for (const NodeIndex start : starts) {
      if (senders[start] == 0) continue;
      if (visit_of_[start] == kNone) add_branch(start, to, lid);
      visits_[visit_of_[start]].senders = visits_[visit_of_[start]].starting = senders[start];
    }
    // A branch flows only into itself and into earlier ones.
    for (std::size_t branch = branches_.size() - 1; branch > 0; --branch) {
      for (std::size_t i = branches_[branch - 1]; i < branches_[branch]; ++i) {
        if (visits_[i].next != RouteVisit::kLast) visits_[visits_[i].next].senders += visits_[i].senders;
      }
    }
    return visits_;
  }

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  /// Follows the tables until they end or reach a switch that is already in the tree.
  void add_branch(NodeIndex at, PortRef to, Lid lid) {
    while (visit_of_[at] == kNone) {
      visit_of_[at] = static_cast<std::uint32_t>(visits_.size());
      const RouteStep step = visits_.emplace_back(RouteVisit{forward(fabric_, at, to, lid)}).step;
      if (step.end) break;
      at = fabric_.port(step.exit).peer->node;
      const std::uint32_t known = visit_of_[at];
      if (known != kNone && known >= branches_.back()) {
        const auto cycle = std::span(visits_).subspan(known);
        std::ranges::min_element(cycle, {}, [](const RouteVisit& visit) { return visit.step.exit; })->step.end =
            RouteEnd::loop;
      } else {
        visits_.back().next = known == kNone ? static_cast<std::uint32_t>(visits_.size()) : known;
      }
    }
    for (std::size_t i = visits_.size(); i-- > branches_.back();) {
      RouteVisit& visit = visits_[i];
      const std::uint32_t onward = visit.next == RouteVisit::kLast ? 0 : visits_[visit.next].links;
      if (onward != 0 || visit.step.end == RouteEnd::arrived) visit.links = onward + 1;
    }
    branches_.push_back(visits_.size());
  }

  const Fabric& fabric_;
  std::vector<std::uint32_t> visit_of_;  // by node index
  std::vector<RouteVisit> visits_;
  std::vector<std::size_t> branches_;  // where each starts among the visits, and where the last ends
};

std::vector<Lid> lids_at(const Fabric& fabric, PortRef end) {
  return lids_of((end.port == 0 ? fabric.node(end).ports.front() : fabric.port(end)).address);
}

/// No route is followed between two ports of one host.
void sweep_hosts(const Fabric& fabric, const std::vector<std::vector<PortRef>>& hosts, const RouteVisitor& visit) {
  std::vector<std::uint32_t> senders(fabric.nodes.size());
  std::vector<NodeIndex> starts;
  const auto switch_of = [&](PortRef end) { return *first_switch(fabric, end); };
  for (const std::vector<PortRef>& ports : hosts) {
    for (const PortRef end : ports) {
      if (senders[switch_of(end)]++ == 0) starts.push_back(switch_of(end));
    }
  }
  RouteTree tree(fabric);
  for (const std::vector<PortRef>& ports : hosts) {
    for (const PortRef own : ports) --senders[switch_of(own)];
    for (const PortRef to : ports) {
      for (const Lid lid : lids_at(fabric, to)) visit(to, lid, tree.grow(to, lid, starts, senders));
    }
    for (const PortRef own : ports) ++senders[switch_of(own)];
  }
}

}  // namespace

std::optional<NodeIndex> first_switch(const Fabric& fabric, PortRef end) {
  if (end.port == 0) return fabric.node(end).lid() ? std::optional(end.node) : std::nullopt;
  const Port& port = fabric.port(end);
  const bool has_routes = port.address.lid && port.link.state.value_or(PortState::active) == PortState::active &&
                          port.peer && fabric.node(*port.peer).is_switch();
  return has_routes ? std::optional(port.peer->node) : std::nullopt;
}

void sweep_routes(const Fabric& fabric, std::span<const PortRef> ends, const RouteVisitor& visit) {
  const std::vector<std::size_t> host_of = number_hosts(fabric, ends);
  std::vector<std::vector<PortRef>> hosts(ends.size());
  for (std::size_t i = 0; i < ends.size(); ++i) {
    if (first_switch(fabric, ends[i])) hosts[host_of[i]].push_back(ends[i]);
  }
  sweep_hosts(fabric, hosts, visit);
}

void sweep_all_routes(const Fabric& fabric, std::span<const PortRef> ends, const RouteVisitor& visit) {
  std::vector<std::vector<PortRef>> singles;
  for (const PortRef end : ends) {
    if (first_switch(fabric, end)) singles.push_back({end});
  }
  std::ranges::stable_sort(singles, {}, [&](const std::vector<PortRef>& one) { return first_switch(fabric, one[0]); });
  sweep_hosts(fabric, singles, visit);
}

std::vector<PortRef> host_ports(const Fabric& fabric) {
  std::vector<PortRef> ends = end_ports(fabric);
  std::erase_if(ends, [&](PortRef end) { return fabric.node(end).is_inside_a_switch() || !first_switch(fabric, end); });
  return ends;
}

std::vector<PortRef> addressed_ports(const Fabric& fabric) {
  std::vector<PortRef> ends;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    for (const Port& port : fabric.nodes[index].ports) {
      const PortRef end{index, fabric.nodes[index].is_switch() ? PortNumber{0} : port.number};
      if (first_switch(fabric, end)) ends.push_back(end);
      if (end.port == 0) break;
    }
  }
  return ends;
}

std::vector<PortRef> end_ports(const Fabric& fabric) {
  std::vector<PortRef> ends;
  for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
    const Node& node = fabric.nodes[index];
    if (node.kind != NodeKind::adapter && node.kind != NodeKind::router) continue;
    for (const Port& port : node.ports) ends.push_back({index, port.number});
  }
  return ends;
}

std::vector<std::uint16_t> blocks_in_use(const Fabric& fabric, std::span<const PortRef> ends) {
  std::set<std::uint16_t> blocks;
  for (const PortRef end : ends) {
    for (const Lid lid : lids_at(fabric, end)) {
      blocks.insert(static_cast<std::uint16_t>(ForwardingTable::block_of(lid)));
    }
  }
  return {blocks.begin(), blocks.end()};
}

std::vector<std::size_t> number_hosts(const Fabric& fabric, std::span<const PortRef> ends) {
  std::map<std::pair<std::string_view, NodeIndex>, std::size_t> numbers;
  std::vector<std::size_t> host_of;
  host_of.reserve(ends.size());
  for (const PortRef end : ends) {
    const auto host = fabric.node(end).host();
    host_of.push_back(numbers.try_emplace({host.value_or(""), host ? 0 : end.node}, numbers.size()).first->second);
  }
  return host_of;
}

}  // namespace fabric_inspect::routing
