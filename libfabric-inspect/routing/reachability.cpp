#include "routing/reachability.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace fabric_inspect::routing {
namespace {

std::vector<SwitchNumber> switches_with_hosts(const OutageGraph& graph) {
  std::vector<SwitchNumber> found;
  for (SwitchNumber number = 0; number < graph.switches.size(); ++number) {
    if (!graph.switches[number].hosts.empty()) found.push_back(number);
  }
  return found;
}

}  // namespace

void Reachability::Sets::add_all(std::size_t set, std::size_t other) {
  for (std::size_t word = 0; word < width_; ++word) (*this)[set][word] |= (*this)[other][word];
}

Reachability::Reachability(const OutageGraph& graph)
    : graph_(graph),
      edge_(switches_with_hosts(graph)),
      up_and_down_before_(up_and_down(Outage(graph))),
      any_way_before_(any_way(Outage(graph))) {}

std::vector<SwitchNumber> Reachability::spread(const Outage& outage, SwitchNumber start, Cables cables) {
  std::vector<std::uint8_t> is_seen(graph_.switches.size());
  std::vector<SwitchNumber> reached{start};
  is_seen[start] = 1;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const SwitchNumber other : graph_.switches[reached[next]].*cables) {
      ++steps_;
      if (is_seen[other] != 0 || !outage.joins(reached[next], other)) continue;
      is_seen[other] = 1;
      reached.push_back(other);
    }
  }
  return reached;
}

/// A quick proof that suits fat trees. The switch that served last time mostly serves again.
bool Reachability::has_switch_above_all(const Outage& outage) {
  const auto stays = [&](SwitchNumber number) { return outage.staying_on(number) != 0; };
  const auto staying = std::ranges::count_if(edge_, stays);
  steps_ += edge_.size();
  const auto is_above_all = [&](SwitchNumber top) {
    return !outage.is_down(top) &&
           std::ranges::count_if(spread(outage, top, &OutageGraph::Switch::below), stays) == staying;
  };
  if (staying <= 1 || is_above_all(last_above_all_)) return true;
  for (auto top = static_cast<SwitchNumber>(graph_.switches.size()); top-- > 0;) {
    if (graph_.switches[top].tier < graph_.switches.back().tier) break;
    if (!is_above_all(top)) continue;
    last_above_all_ = top;
    return true;
  }
  return false;
}

Reachability::Sets Reachability::up_and_down(const Outage& outage) {
  Sets reach(graph_.switches.size(), edge_.size());
  for (std::size_t place = 0; place < edge_.size(); ++place) reach.add(edge_[place], place);
  const auto take = [&](SwitchNumber number, SwitchNumber other) {
    steps_ += reach.width();
    if (outage.joins(number, other)) reach.add_all(number, other);
  };
  // First all that lies below each switch, then all that lies below any above it.
  for (SwitchNumber number = 0; number < graph_.switches.size(); ++number) {
    for (const SwitchNumber lower : graph_.switches[number].below) take(number, lower);
  }
  for (auto number = static_cast<SwitchNumber>(graph_.switches.size()); number-- > 0;) {
    for (const OutageGraph::Uplink uplink : graph_.switches[number].above) take(number, uplink.to);
  }
  return reach;
}

Reachability::Sets Reachability::any_way(const Outage& outage) {
  Sets reach(graph_.switches.size(), edge_.size());
  for (std::size_t place = 0; place < edge_.size(); ++place) reach.add(edge_[place], place);
  std::vector<bool> is_done(graph_.switches.size());
  for (const SwitchNumber start : edge_) {
    if (is_done[start] || outage.is_down(start)) continue;
    const auto island = spread(outage, start, &OutageGraph::Switch::neighbours);
    for (const SwitchNumber number : island) reach.add_all(start, number);
    for (const SwitchNumber number : island) {
      reach.add_all(number, start);
      is_done[number] = true;
    }
  }
  return reach;
}

Reachability::Sets Reachability::lost_partners(const Outage& outage) {
  Sets staying(1, edge_.size());
  for (std::size_t place = 0; place < edge_.size(); ++place) {
    if (outage.staying_on(edge_[place]) != 0) staying.add(0, place);
  }
  const Sets up_and_down_now = up_and_down(outage), any_way_now = any_way(outage);
  Sets lost(edge_.size(), edge_.size());
  for (std::size_t place = 0; place < edge_.size(); ++place) {
    const SwitchNumber at = edge_[place];
    for (std::size_t word = 0; word < lost.width() && staying.has(0, place); ++word) {
      lost[place][word] = staying[0][word] & ((up_and_down_before_[at][word] & ~up_and_down_now[at][word]) |
                                              (any_way_before_[at][word] & ~any_way_now[at][word]));
    }
  }
  return lost;
}

bool Reachability::holds(const Outage& outage) {
  if (has_switch_above_all(outage)) return true;
  const Sets lost = lost_partners(outage);
  return std::all_of(lost[0], lost[edge_.size()], [](std::uint64_t word) { return word == 0; });
}

bool Reachability::keeps_managers(const Outage& outage) {
  const auto stays = [&](SwitchNumber number) { return outage.staying_on(number) != 0; };
  return std::ranges::all_of(graph_.managers, [&](SwitchNumber manager) {
    return outage.is_down(manager) || std::ranges::none_of(edge_, stays) ||
           std::ranges::any_of(spread(outage, manager, &OutageGraph::Switch::below), stays) ||
           std::ranges::any_of(spread(outage, manager, &OutageGraph::Switch::neighbours), stays);
  });
}

std::vector<HostNumber> Reachability::stranded_by(const Outage& outage) {
  if (holds(outage)) return {};
  const Sets lost = lost_partners(outage);
  std::vector<unsigned> staying;
  staying.reserve(edge_.size());
  for (const SwitchNumber number : edge_) staying.push_back(outage.staying_on(number));
  std::vector<std::size_t> hosts_lost(edge_.size()), places(edge_.size());
  std::iota(places.begin(), places.end(), 0);
  for (const std::size_t place : places) {
    for (const std::size_t other : places) hosts_lost[place] += lost.has(place, other) ? staying[other] : 0;
  }

  // Give up the switch that has lost the most hosts, until none has lost any. Of equals, the managers' stays.
  const auto urgency = [&](std::size_t place) {
    return std::tuple(staying[place] != 0 ? hosts_lost[place] : 0,
                      std::ranges::count(graph_.managers, edge_[place]) == 0, place);
  };
  std::vector<HostNumber> stranded;
  std::vector<bool> is_stranded(graph_.hosts.size());
  for (std::size_t worst = 0; std::get<0>(urgency(worst = std::ranges::max(places, {}, urgency))) != 0;) {
    for (const HostNumber host : graph_.switches[edge_[worst]].hosts) {
      if (outage.is_drained(host) || is_stranded[host]) continue;
      is_stranded[host] = true;
      stranded.push_back(host);
      for (const SwitchNumber number : graph_.hosts[host].switches) {
        const std::size_t place = std::ranges::lower_bound(edge_, number) - edge_.begin();
        --staying[place];
        for (const std::size_t other : places) hosts_lost[other] -= lost.has(place, other) ? 1 : 0;
      }
    }
  }
  return stranded;
}

}  // namespace fabric_inspect::routing
