// Each search is held against one that follows every route by itself.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "routing/balance.hpp"
#include "routing/credit_loops.hpp"
#include "routing/link_users.hpp"
#include "routing/random_routes.hpp"
#include "routing/route_sweep.hpp"

namespace fabric_inspect::test {

namespace {

using Channel = std::pair<PortRef, VirtualLane>;

std::vector<routing::LftPath> every_route(const Fabric& fabric) {
  std::vector<routing::LftPath> routes;
  for (const PortRef from : routing::host_ports(fabric)) {
    for (const PortRef to : routing::host_ports(fabric)) {
      if (from != to) routes.push_back(routing::trace_route(fabric, from, to));
    }
  }
  return routes;
}

/// Between switches. Without lane tables, all are on lane 0.
std::vector<Channel> channels_of(const Fabric& fabric, const routing::LftPath& route) {
  std::vector<Channel> channels;
  for (std::size_t i = 1; i + 1 < route.hops.size(); ++i) {
    const auto& tables = fabric.node(route.hops[i]).lane_tables;
    const std::pair ports(fabric.port(route.hops[i - 1]).peer->port, route.hops[i].port);
    channels.emplace_back(
        route.hops[i],
        tables ? tables->at(ports)[fabric.service_levels.at({*fabric.port(route.from).address->lid, *route.lid})] : 0);
  }
  return channels;
}

/// 0 where there is none.
std::size_t shortest_cycle_by_brute_force(const Fabric& fabric) {
  std::map<Channel, std::set<Channel>> next;
  for (const routing::LftPath& route : every_route(fabric)) {
    const std::vector<Channel> channels = channels_of(fabric, route);
    for (std::size_t i = 1; i < channels.size(); ++i) next[channels[i - 1]].insert(channels[i]);
  }
  auto reach = next;
  for (std::size_t length = 1; length <= reach.size(); ++length) {
    for (auto& [start, ends] : reach) {
      if (ends.contains(start)) return length;
      for (const Channel& end : std::exchange(ends, {})) ends.insert(next[end].begin(), next[end].end());
    }
  }
  return 0;
}

void expect_real_turns(const Fabric& fabric, const routing::CreditLoop& loop) {
  for (std::size_t i = 0; i < loop.steps.size(); ++i) {
    const routing::CreditLoop::Step &step = loop.steps[i], &next = loop.steps[(i + 1) % loop.steps.size()];
    const std::array turn{Channel(step.exit, step.lane.value_or(0)), Channel(next.exit, next.lane.value_or(0))};
    const auto channels =
        channels_of(fabric, routing::trace_route(fabric, step.flow.from, step.flow.to, step.flow.lid));
    EXPECT_FALSE(std::ranges::search(channels, turn).empty()) << "step " << i;
  }
}

void draw_lanes(Fabric& fabric, Dice& dice) {
  for (Node& node : fabric.nodes) {
    LaneTables tables;
    for (const Port& entry : node.ports) {
      for (const Port& exit : node.ports) {
        if (entry.peer && exit.peer)
          tables[{entry.number, exit.number}] = {static_cast<VirtualLane>(dice.chance(15)),
                                                 static_cast<VirtualLane>(dice.chance(85))};
      }
    }
    if (node.is_switch()) node.lane_tables = tables;
  }
  for (const routing::LftPath& route : every_route(fabric))
    fabric.service_levels[{*fabric.port(route.from).address->lid, *route.lid}] = dice.chance(40);
}

TEST(LoopSearch, FindsAShortestCycleOfRealTurnsExactlyWhereThereIsOne) {
  unsigned loops = 0;
  for_seeds(200, [&](Dice& dice) {
    const Fabric fabric = randomly_routed(dice);
    const auto loop = routing::LoopSearch(fabric).verdict().loop;
    const bool is_of_hosts = loop && loop->traffic == routing::Traffic::hosts;
    ASSERT_EQ(is_of_hosts ? loop->steps.size() : 0, shortest_cycle_by_brute_force(fabric));
    if (!is_of_hosts) return;
    ++loops;
    EXPECT_EQ(loop->proof, routing::CreditLoop::Proof::lanes_unknown);
    expect_real_turns(fabric, *loop);
  });
  EXPECT_THAT(loops, testing::AllOf(testing::Gt(30U), testing::Lt(170U)));
}

TEST(LoopSearch, SettlesEveryCycleOnceLanesAndLevelsAreKnown) {
  unsigned loops = 0, broken_by_lanes = 0;
  for_seeds(200, [&](Dice& dice) {
    Fabric fabric = randomly_routed(dice);
    draw_lanes(fabric, dice);
    const routing::LoopVerdict verdict = routing::LoopSearch(fabric).verdict();
    const bool is_of_hosts = verdict.loop && verdict.loop->traffic == routing::Traffic::hosts;
    ASSERT_EQ(is_of_hosts, shortest_cycle_by_brute_force(fabric) > 0);
    broken_by_lanes += verdict.needs_lanes ? 1 : 0;
    if (!is_of_hosts) return;
    ++loops;
    EXPECT_EQ(verdict.loop->proof, routing::CreditLoop::Proof::certain);
    expect_real_turns(fabric, *verdict.loop);
  });
  EXPECT_GT(loops, 10U);
  EXPECT_GT(broken_by_lanes, 5U);
}

/// Spreads the LIDs over several blocks, and gives the tables wrong entries, unread blocks and low tops.
Fabric with_damaged_tables(Fabric fabric, Dice& dice) {
  constexpr unsigned step = 23;
  for (Node& node : fabric.nodes) {
    for (Port& port : node.ports) {
      if (port.address->lid) port.address.edit().lid = static_cast<Lid>(raw(*port.address->lid) * step);
    }
    if (!node.routes) continue;
    ForwardingTable table(static_cast<std::uint16_t>(node.routes->top() * step - (dice.chance(20) ? step + 1 : 0)));
    for (std::size_t block = 0; block < table.block_count(); ++block) {
      std::array<PortNumber, ForwardingTable::kBlockSize> exits{};
      for (std::size_t i = 0; i < exits.size(); ++i) {
        const auto lid = static_cast<Lid>((block * exits.size() + i) / step);
        exits[i] = dice.chance(10) ? static_cast<PortNumber>(dice.between(0, 12)) : *node.routes->exit_for(lid);
        if (dice.chance(1)) exits[i] = ForwardingTable::kNoRoute;
      }
      if (!dice.chance(5)) table.set_block(block, exits);
    }
    node.routes = std::move(table);
  }
  return fabric;
}

TEST(RouteSweep, EndsEachRouteAsTracingItDoes) {
  using Ends = std::map<std::pair<PortRef, routing::RouteEnd>, std::size_t>;
  std::set<routing::RouteEnd> met;
  for_seeds(60, [&](Dice& dice) {
    const Fabric fabric = with_damaged_tables(randomly_routed(dice), dice);
    Ends traced, swept;
    for (const routing::LftPath& route : every_route(fabric)) {
      ++traced[{route.to, route.end}];
      met.insert(route.end);
    }
    const auto take = [&](PortRef to, Lid, std::span<const routing::RouteVisit> visits) {
      for (const routing::RouteVisit& visit : visits) {
        if (visit.next == routing::RouteVisit::kLast)
          swept[{to, visit.step.end.value_or(routing::RouteEnd::loop)}] += visit.senders;
      }
    };
    for (const auto share : {routing::Share::first_half, routing::Share::second_half})
      routing::sweep_all_routes(fabric, routing::host_ports(fabric), take, share);
    EXPECT_EQ(swept, traced);
  });
  using enum routing::RouteEnd;
  EXPECT_THAT(met, testing::IsSupersetOf({arrived, no_entry, wrong_node, loop, table_unread}));
}

TEST(RouteCensus, CountsWhatTracingEachRouteCounts) {
  for_seeds(60, [](Dice& dice) {
    const Fabric fabric = randomly_routed(dice);
    std::map<unsigned, std::uint64_t> lengths;
    std::map<PortRef, std::set<Lid>> destinations;
    for (const routing::LftPath& route : every_route(fabric)) {
      ++lengths[static_cast<unsigned>(route.hops.size())];
      for (const PortRef hop : route.hops) destinations[hop].insert(*route.lid);
    }
    const auto census = routing::take_census(fabric, topology::infer_tiers(fabric), routing::host_ports(fabric));
    EXPECT_EQ(census.routes, every_route(fabric).size());
    bool has_detour = false;
    for (const auto& [links, length] : census.lengths) {
      EXPECT_EQ(length.routes, lengths[links]);
      has_detour = has_detour || length.routes != length.shortest;
    }
    EXPECT_EQ(has_detour, !census.detours.empty());
    for (const routing::PortClass& each : census.classes) {
      for (const routing::PortLoad& load : each.ports) EXPECT_EQ(load.destinations, destinations[load.port].size());
    }
  });
}

TEST(LinkUsers, AreTheEndsOfTheRoutesThatCross) {
  for_seeds(30, [](Dice& dice) {
    const Fabric fabric = randomly_routed(dice);
    std::vector<Link> links = fabric.links();
    std::vector<std::vector<PortRef>> sets(70);
    for (std::vector<PortRef>& set : sets) set = {dice.pick(links).a, dice.pick(links).b};
    const auto uses = routing::find_link_users(fabric, sets, routing::host_ports(fabric), {});
    const std::vector<routing::LftPath> routes = every_route(fabric);
    for (std::size_t i = 0; i < sets.size() && !routes.empty(); ++i) {
      const auto is_out = [&](PortRef hop) {
        return std::ranges::count(sets[i], hop) + std::ranges::count(sets[i], *fabric.port(hop).peer) > 0;
      };
      std::vector<std::string> hosts;
      for (const routing::LftPath& route : routes) {
        if (std::ranges::none_of(route.hops, is_out)) continue;
        for (const PortRef end : {route.from, route.to}) hosts.emplace_back(*fabric.node(end).host());
      }
      EXPECT_EQ(uses[i].routes, hosts.size() / 2);
      sort_unique(hosts);
      EXPECT_EQ(uses[i].hosts, hosts);
    }
  });
}

}  // namespace

}  // namespace fabric_inspect::test
