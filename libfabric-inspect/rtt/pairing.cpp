#include "rtt/pairing.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

namespace fabric_inspect::rtt {
namespace {

std::vector<MemberPort> active_ports(const Member& member) {
  std::vector<MemberPort> ports = member.problem ? std::vector<MemberPort>{} : member.ports;
  std::erase_if(ports, [](const MemberPort& port) { return !port.is_active; });
  return ports;
}

/// Of two sets that are equally common, the larger: the other has probably lost a port.
std::vector<MemberPort> usual_ports(const std::vector<Member>& members) {
  std::map<std::vector<MemberPort>, unsigned> counts;
  for (const Member& member : members) ++counts[active_ports(member)];
  counts.erase(std::vector<MemberPort>{});
  const auto most = std::ranges::max_element(
      counts, {}, [](const auto& entry) { return std::pair(entry.second, entry.first.size()); });
  return most == counts.end() ? std::vector<MemberPort>{} : most->first;
}

std::vector<unsigned> ranks_on_either(const Rail& a, const Rail& b) {
  std::vector<unsigned> ranks;
  for (unsigned rank = 0; rank < a.ports.size(); ++rank) {
    if (a.ports[rank] || b.ports[rank]) ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace

std::vector<Rail> find_rails(const std::vector<Member>& members) {
  std::vector<Rail> rails;
  const auto add_rail = [&](const MemberPort& port) {
    rails.push_back({port.name, port.link_layer, std::vector<std::optional<verbs::PortName>>(members.size())});
  };
  std::ranges::for_each(usual_ports(members), add_rail);
  const std::size_t usual = rails.size();

  for (unsigned rank = 0; rank < members.size(); ++rank) {
    const auto place = [&](const MemberPort& port, std::size_t among, bool by_name) {
      for (std::size_t i = 0; i < among; ++i) {
        Rail& rail = rails[i];
        if (rail.ports[rank] || rail.link_layer != port.link_layer || (by_name && rail.name != port.name)) continue;
        // Another port must not cover for one that is down.
        if (!by_name && std::ranges::count(members[rank].ports, rail.name, &MemberPort::name) > 0) continue;
        rail.ports[rank] = port.name;
        return true;
      }
      return false;
    };
    std::vector<MemberPort> left;
    for (const MemberPort& port : active_ports(members[rank])) {
      if (!place(port, usual, true)) left.push_back(port);
    }
    for (const MemberPort& port : left) {
      if (place(port, usual, false) || place(port, rails.size(), true)) continue;
      add_rail(port);
      rails.back().ports[rank] = port.name;
    }
  }
  return rails;
}

std::vector<std::vector<std::pair<unsigned, unsigned>>> tournament(std::vector<unsigned> ranks,
                                                                   std::optional<unsigned> most_rounds) {
  if (ranks.size() < 2) return {};
  const std::size_t seats = ranks.size() + ranks.size() % 2;  // whoever faces the empty one rests
  const std::size_t circle = seats - 1;
  const std::size_t count =
      std::min<std::size_t>(circle, most_rounds.value_or(ranks.size() <= kSmallJob ? kSmallJob : kRoundsOfLargeJob));
  // Neighbours by rank share a leaf switch, so a sample must not follow their order. It is the same on every run.
  if (count < circle) std::shuffle(ranks.begin(), ranks.end(), std::mt19937(1));

  // The circle method: the last seat stays, and the others turn past it.
  std::vector<std::vector<std::pair<unsigned, unsigned>>> rounds(count);
  for (std::size_t round = 0; round < count; ++round) {
    if (circle < ranks.size()) rounds[round].emplace_back(ranks[round], ranks[circle]);
    for (std::size_t i = 1; i < seats / 2; ++i) {
      rounds[round].emplace_back(ranks[(round + i) % circle], ranks[(round + circle - i) % circle]);
    }
  }
  return rounds;
}

std::vector<Step> schedule(const std::vector<Rail>& rails, bool cross_rail, std::optional<unsigned> most_rounds) {
  std::vector<Step> steps;
  for (unsigned from = 0; from < rails.size(); ++from) {
    for (unsigned to = 0; to < rails.size(); ++to) {
      if (from != to && (!cross_rail || rails[from].link_layer != rails[to].link_layer)) continue;
      for (const auto& round : tournament(ranks_on_either(rails[from], rails[to]), most_rounds)) {
        Step step;
        for (const auto& [a, b] : round) {
          if (rails[from].ports[a] && rails[to].ports[b]) step.push_back({{a, from}, {b, to}});
        }
        if (!step.empty()) steps.push_back(std::move(step));
      }
    }
  }
  return steps;
}

std::vector<Step> schedule(const std::vector<Pair>& pairs, std::size_t spread) {
  std::vector<Step> steps;
  std::map<unsigned, std::set<std::size_t>> steps_of_rank;
  for (std::size_t turn = 0; const Pair& pair : pairs) {
    auto& origins = steps_of_rank[pair.origin.rank];
    auto& echos = steps_of_rank[pair.echo.rank];
    std::size_t step = turn++ % spread;
    while (origins.contains(step) || echos.contains(step)) ++step;
    origins.insert(step);
    echos.insert(step);
    if (step == steps.size()) steps.emplace_back();
    steps[step].push_back(pair);
  }
  return steps;
}

}  // namespace fabric_inspect::rtt
