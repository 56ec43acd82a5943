#include "routing/link_users.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>

#include "base/text.hpp"
#include "jobs/host_list.hpp"
#include "model/naming.hpp"
#include "routing/adaptive.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::routing {

namespace {

/// One bit for each of the link sets that are followed in one sweep.
using Sets = std::uint64_t;
constexpr std::size_t kSetsAtOnce = std::numeric_limits<Sets>::digits;

struct Crossings {
  std::array<std::uint64_t, kSetsAtOnce> routes{};
  std::map<PortRef, Sets> by_end;
  bool is_by_tables = true;

  void count(Sets sets, std::uint64_t senders) {
    for (; sets != 0; sets &= sets - 1) routes[static_cast<std::size_t>(std::countr_zero(sets))] += senders;
  }
};

class CrossingFinder {
 public:
  CrossingFinder(const Fabric& fabric, std::span<const std::vector<PortRef>> link_sets)
      : fabric_(fabric),
        graph_(topology::switch_graph(fabric)),
        index_(fabric),
        marks_(index_.size()),
        is_adaptive_(spreads_traffic(adaptivity_of(fabric))),
        level_(graph_.size()),
        on_shortest_(graph_.size()),
        on_route_(graph_.size()) {
    for (std::size_t set = 0; set < link_sets.size(); ++set) {
      for (const PortRef port : link_sets[set]) {
        marks_[index_(port)] |= Sets{1} << set;
        if (const auto peer = fabric.port(port).peer) marks_[index_(*peer)] |= Sets{1} << set;
      }
    }
  }

  Sets marks(PortRef port) const { return index_.contains(port) ? marks_[index_(port)] : 0; }

  Crossings among(std::span<const PortRef> ends) {
    Crossings found{.is_by_tables = !is_adaptive_};
    std::vector<PortRef> marked;
    std::ranges::copy_if(ends, std::back_inserter(marked), [&](PortRef end) { return marks(end) != 0; });
    std::vector<Sets> from_switch(graph_.size());
    sweep_all_routes(fabric_, ends, [&](PortRef to, Lid, std::span<const RouteVisit> visits) {
      Sets to_here = 0;
      for (const RouteVisit& start : visits) {
        if (start.starting == 0) continue;
        const Sets sets = on_route_[start.step.exit.node] = follow(start, to, visits, found.is_by_tables);
        found.count(sets, start.starting);
        from_switch[start.step.exit.node] |= sets;
        to_here |= sets;
      }
      for (const PortRef from : marked) {
        if (from == to) continue;
        found.count(marks(from) & ~on_route_[*first_switch(fabric_, from)], 1);
        to_here |= marks(from);
      }
      found.by_end[to] |= to_here;
    });
    for (const PortRef end : ends) found.by_end[end] |= marks(end) | from_switch[*first_switch(fabric_, end)];
    return found;
  }

 private:
  Sets follow(const RouteVisit& start, PortRef to, std::span<const RouteVisit> visits, bool& is_by_tables) {
    Sets sets = marks(to) | marks(start.step.exit);
    const RouteVisit* at = &start;
    while (at->next != RouteVisit::kLast) sets |= marks((at = &visits[at->next])->step.exit);
    if (!is_adaptive_ && at->step.end != RouteEnd::table_unread) return sets;
    is_by_tables = false;
    find_shortest_paths(*first_switch(fabric_, to));
    return level_[start.step.exit.node] == 0 ? sets : sets | on_shortest_[start.step.exit.node];
  }

  void find_shortest_paths(NodeIndex last) {
    if (!reached_.empty() && reached_.front() == last) return;
    for (const NodeIndex node : reached_) level_[node] = 0;
    reached_ = topology::spread_from(graph_, {last}, level_);
    for (const NodeIndex node : reached_) {
      on_shortest_[node] = 0;
      for (const Port& port : fabric_.nodes[node].ports) {
        if (node != last && port.peer && level_[port.peer->node] == level_[node] - 1)
          on_shortest_[node] |= marks({node, port.number}) | on_shortest_[port.peer->node];
      }
    }
  }

  const Fabric& fabric_;
  topology::SwitchGraph graph_;
  PortIndex index_;
  std::vector<Sets> marks_;
  bool is_adaptive_;
  std::vector<NodeIndex> reached_;
  // By switch, towards the present destination.
  std::vector<unsigned> level_;
  std::vector<Sets> on_shortest_;
  std::vector<Sets> on_route_;
};

std::vector<std::vector<PortRef>> ports_of_jobs(const Fabric& fabric, std::span<const PortRef> ends,
                                                std::span<const jobs::Job> running) {
  jobs::HostIndex by_host;
  for (std::size_t i = 0; i < ends.size() && !running.empty(); ++i) {
    if (const auto host = fabric.node(ends[i]).host()) by_host.add(*host, i);
  }
  std::vector<std::vector<PortRef>> ports(running.size());
  for (std::size_t job = 0; job < running.size(); ++job) {
    for (const std::string& host : running[job].hosts) {
      for (const std::size_t i : by_host.find(host)) ports[job].push_back(ends[i]);
    }
  }
  return ports;
}

Sets used_by_job(CrossingFinder& finder, const Crossings& of_all, const jobs::Job& job,
                 std::span<const PortRef> ports) {
  Sets own = 0, possible = 0;
  for (const PortRef port : ports) {
    own |= finder.marks(port);
    possible |= of_all.by_end.at(port);
  }
  if (own == possible || job.hosts.size() < 2) return own;
  for (const auto& each : finder.among(ports).by_end) own |= each.second;
  return own;
}

}  // namespace

std::vector<LinkUse> find_link_users(const Fabric& fabric, std::span<const std::vector<PortRef>> link_sets,
                                     std::span<const PortRef> ends, std::span<const jobs::Job> running) {
  std::vector<PortRef> routed(ends.begin(), ends.end());
  std::erase_if(routed,
                [&](PortRef end) { return fabric.node(end).is_inside_a_switch() || !first_switch(fabric, end); });
  const std::vector<std::vector<PortRef>> job_ports = ports_of_jobs(fabric, routed, running);

  std::vector<LinkUse> uses(link_sets.size());
  for (std::size_t first = 0; first < link_sets.size(); first += kSetsAtOnce) {
    const std::span<LinkUse> batch = std::span(uses).subspan(first, std::min(kSetsAtOnce, uses.size() - first));
    const auto for_each_use = [&](Sets sets, auto visit) {
      for (; sets != 0; sets &= sets - 1) visit(batch[static_cast<std::size_t>(std::countr_zero(sets))]);
    };
    CrossingFinder finder(fabric, link_sets.subspan(first, batch.size()));
    const Crossings found = finder.among(routed);
    for (const PortRef end : routed)
      for_each_use(found.by_end.at(end), [&](LinkUse& use) { use.hosts.push_back(host_or_label(fabric.node(end))); });
    for (std::size_t job = 0; job < running.size(); ++job)
      for_each_use(used_by_job(finder, found, running[job], job_ports[job]),
                   [&](LinkUse& use) { use.jobs.push_back(running[job]); });
    for (std::size_t set = 0; set < batch.size(); ++set) {
      batch[set].routes = found.routes[set];
      batch[set].is_by_tables = found.is_by_tables;
      sort_unique(batch[set].hosts);
    }
  }
  return uses;
}

}  // namespace fabric_inspect::routing
