#include "checks/fabric/scope.hpp"

#include <algorithm>

#include "jobs/host_list.hpp"
#include "routing/adaptive.hpp"
#include "routing/route_sweep.hpp"
#include "topology/addresses.hpp"

namespace fabric_inspect::checks {
namespace {

topology::Selection select_or_miss(const Fabric& fabric, const topology::Selector& selector) {
  const jobs::HostIndex wanted(selector.hosts);
  const auto is_wanted = [&](const Node& node) { return node.host() && !wanted.find(*node.host()).empty(); };
  if (selector.hosts.empty() || std::ranges::any_of(fabric.nodes, is_wanted) ||
      !topology::adapters_by_address(fabric, selector.hosts).empty())
    return topology::select_part(fabric, selector);
  return {.nodes = std::vector<bool>(fabric.nodes.size()), .missing_hosts = selector.hosts};
}

/// One flag for each port number of each node.
class PortMarks {
 public:
  explicit PortMarks(const Fabric& fabric) : fabric_(fabric), marks_(fabric.nodes.size() << 8) {}

  /// With the far end, and both nodes.
  void mark_link(PortRef ref) {
    if (marks_[index(ref)]) return;
    const Port* port = fabric_.node(ref).find_port(ref.port);
    for (const PortRef end : {ref, port != nullptr ? port->peer.value_or(ref) : ref}) {
      for (const PortRef place : {end, PortRef{end.node, 0}}) {
        if (!marks_[index(place)]) marked_.push_back(place);
        marks_[index(place)] = true;
      }
    }
  }

  std::vector<PortRef> in_order() && {
    std::ranges::sort(marked_);
    return std::move(marked_);
  }

 private:
  static std::size_t index(PortRef ref) { return std::size_t{ref.node} << 8 | ref.port; }

  const Fabric& fabric_;
  std::vector<bool> marks_;
  std::vector<PortRef> marked_;
};

}  // namespace

Scope::Scope(const Fabric& fabric, const topology::Selector& selector)
    : is_job_(!selector.hosts.empty()), rail_(selector.rail), ends_(routing::end_ports(fabric)) {
  if (selector.selects_all()) return;
  selection_ = select_or_miss(fabric, selector);
  std::erase_if(ends_, [&](PortRef end) { return !selection_.nodes[end.node]; });
  if (!is_job_) return;

  PortMarks certain(fabric);
  for (const PortRef end : ends_) certain.mark_link(end);
  if (std::ranges::any_of(fabric.nodes, [](const Node& node) { return static_cast<bool>(node.routes); })) {
    routing::sweep_routes(fabric, ends_, [&](PortRef, Lid, std::span<const routing::RouteVisit> visits) {
      for (const routing::RouteVisit& visit : visits) {
        certain.mark_link(visit.step.exit);
        if (visit.step.end == routing::RouteEnd::table_unread) knows_routes_ = false;
      }
    });
  } else {
    // The sweep's time goes with hosts times leaves, and without tables it would find nothing. One host needs no route.
    knows_routes_ =
        std::ranges::all_of(routing::number_hosts(fabric, ends_), [](std::size_t host) { return host == 0; });
  }

  PortMarks possible(fabric);
  for (const PortRef ref : selection_.ports) {
    if (fabric.port(ref).peer) possible.mark_link(ref);
  }
  possible_ = std::move(possible).in_order();
  if (routing::spreads_traffic(routing::adaptivity_of(fabric))) {
    for (const PortRef place : possible_) certain.mark_link(place);
  }
  certain_ = std::move(certain).in_order();
}

Relevance Scope::relevance(PortRef place) const {
  if (!is_job_ && !rail_) return Relevance::certain;
  if (!is_job_) {
    return (place.port == 0 ? selection_.nodes[place.node] : selection_.contains(place)) ? Relevance::certain
                                                                                         : Relevance::none;
  }
  if (std::ranges::binary_search(certain_, place)) return Relevance::certain;
  return std::ranges::binary_search(possible_, place) ? Relevance::possible : Relevance::none;
}

}  // namespace fabric_inspect::checks
