#include "firmware/burn/waves.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "support/fabric_builder.hpp"
#include "support/property.hpp"
#include "topology/tiers.hpp"

namespace fabric_inspect::firmware {
namespace {

using test::Dice;
using testing::ElementsAre;
using testing::IsEmpty;
using Nodes = std::set<NodeIndex>;
using Names = std::vector<std::string>;

/// The first host is the machine that the fabric is seen from.
struct Cabling : test::FabricBuilder {
  std::vector<NodeIndex> add_switches(const std::string& prefix, unsigned count) {
    std::vector<NodeIndex> added;
    for (unsigned i = 1; i <= count; ++i) {
      added.push_back(add_switch(prefix + std::to_string(i)));
      fabric.nodes.back().firmware = Firmware{.psid = "A"};
    }
    return added;
  }
  void join(const std::vector<NodeIndex>& lower, const std::vector<NodeIndex>& upper) {
    for (const NodeIndex a : lower) {
      for (const NodeIndex b : upper) cable(a, b);
    }
  }
  void add_hosts(const std::vector<NodeIndex>& rails, unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
      ++hosts;
      for (const NodeIndex leaf : rails) cable(add_adapter("n" + std::to_string(hosts) + " mlx"), leaf);
    }
  }
  void two_tiers(unsigned leaf_count, unsigned spine_count, unsigned hosts_each) {
    const auto leaves = add_switches("leaf", leaf_count);
    join(leaves, add_switches("spine", spine_count));
    for (const NodeIndex leaf : leaves) add_hosts({leaf}, hosts_each);
  }
  void run_master_on(std::string_view name) {
    const NodeIndex node = test::index_of(fabric, name);
    fabric.managers = {{{{node, PortNumber(fabric.nodes[node].is_switch() ? 0 : 1)}, ManagerState::master}}};
  }
  unsigned hosts = 0;
};

std::vector<NodeIndex> switches_of(const Fabric& fabric, std::string_view prefix = "") {
  std::vector<NodeIndex> found;
  for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
    if (fabric.nodes[node].is_switch() && fabric.nodes[node].label().starts_with(prefix)) found.push_back(node);
  }
  return found;
}

Names names_in(const Fabric& fabric, const Wave& wave) {
  Names names;
  for (const NodeId id : wave.switches) names.push_back(fabric.nodes[*fabric.find(id)].label());
  return names;
}

TEST(Waves, StartWithATrialAndEndWithTheManagersSwitchAndOurOwn) {
  Cabling cabling;
  cabling.two_tiers(4, 2, 3);
  cabling.run_master_on("n12 mlx");
  const Fabric fabric = cabling.build();
  const auto [waves, notes, blocked] = plan_waves(fabric, switches_of(fabric), {});
  ASSERT_EQ(waves.size(), 5U);
  EXPECT_THAT(names_in(fabric, waves[0]), ElementsAre("spine1"));
  EXPECT_THAT(names_in(fabric, waves[1]), ElementsAre("leaf2", "spine2"));
  EXPECT_THAT(waves[1].hosts, ElementsAre("n4", "n5", "n6"));
  EXPECT_THAT(names_in(fabric, waves[3]), ElementsAre("leaf4"));
  EXPECT_EQ(waves[3].kind, WaveKind::manager);
  EXPECT_THAT(names_in(fabric, waves[4]), ElementsAre("leaf1"));
  EXPECT_EQ(waves[4].kind, WaveKind::own);
  EXPECT_THAT(notes, IsEmpty());
}

TEST(Waves, TryALeafFirstWhereThatSavesAWave) {
  Cabling cabling;
  cabling.two_tiers(6, 2, 3);
  const Fabric fabric = cabling.build();
  const Schedule schedule = plan_waves(fabric, switches_of(fabric), {});
  EXPECT_EQ(schedule.waves.size(), 6U);
  EXPECT_THAT(names_in(fabric, schedule.waves[0]), ElementsAre("leaf2"));
  EXPECT_THAT(schedule.notes, ElementsAre(testing::HasSubstr("No master subnet manager")));
}

TEST(Waves, KeepTheRailsOfOneSetOfHostsTogether) {
  Cabling cabling;
  const auto spines = cabling.add_switches("spine", 4), own = cabling.add_switches("own", 1);
  cabling.join(own, spines);
  cabling.add_hosts(own, 4);
  for (const char* rack : {"a", "b"}) {
    const auto rails = cabling.add_switches(rack, 3);
    cabling.join(rails, spines);
    cabling.add_hosts(rails, 4);
  }
  const Fabric fabric = cabling.build();
  const auto waves = plan_waves(fabric, switches_of(fabric), {}).waves;
  EXPECT_THAT(names_in(fabric, waves[1]), ElementsAre("a1", "a2", "a3", "spine2"));
  EXPECT_THAT(names_in(fabric, waves[2]), ElementsAre("b1", "b2", "b3", "spine3"));

  // The trial is one switch, even where that parts it from its like.
  const auto rails_only = plan_waves(fabric, switches_of(fabric, "a"), {}).waves;
  ASSERT_EQ(rails_only.size(), 2U);
  EXPECT_THAT(names_in(fabric, rails_only[0]), ElementsAre("a3"));
}

TEST(Waves, SayWhoIsCutOffByAnOnlySpine) {
  Cabling cabling;
  cabling.two_tiers(3, 1, 2);
  cabling.add_hosts({test::index_of(cabling.fabric, "leaf2")}, 1);
  cabling.cable(cabling.add_adapter("$(reboot) mlx"), test::index_of(cabling.fabric, "leaf1"));
  cabling.add_hosts({test::index_of(cabling.fabric, "leaf2")}, 1);
  const Fabric fabric = cabling.build();
  const Wave wave = plan_waves(fabric, switches_of(fabric, "spine"), {}).waves.at(0);
  EXPECT_THAT(wave.stranded, ElementsAre("n1", "n2", "n5", "n6"));
  EXPECT_EQ(wave.hosts, wave.stranded);
  ASSERT_EQ(wave.unnamed.size(), 1U);
  EXPECT_EQ(wave.unnamed[0].place, "leaf1 port 4");
}

TEST(Waves, LeaveAManagerInACoreItsWayToTheHosts) {
  Cabling cabling;
  const auto cores = cabling.add_switches("core", 4);
  for (const std::string pod : {"a", "b", "c"}) {
    const auto leaves = cabling.add_switches("leaf" + pod, 2), spines = cabling.add_switches("spine" + pod, 4);
    cabling.join(leaves, spines);
    for (std::size_t plane = 0; plane < 4; ++plane) cabling.cable(spines[plane], cores[plane]);
    for (const NodeIndex leaf : leaves) cabling.add_hosts({leaf}, 4);
  }
  cabling.run_master_on("core2");
  const Fabric fabric = cabling.build();
  for (const Wave& wave : plan_waves(fabric, switches_of(fabric, "spine"), {}).waves) {
    EXPECT_THAT(names_in(fabric, wave), testing::Not(testing::IsSupersetOf({"spinea2", "spineb2", "spinec2"})));
  }
}

TEST(Waves, GoFarthestFirstInAFullOutage) {
  Cabling cabling;
  cabling.two_tiers(3, 2, 1);
  const Fabric fabric = cabling.build();
  const auto waves = plan_one_wave(fabric, switches_of(fabric)).waves;
  ASSERT_EQ(waves.size(), 1U);
  EXPECT_THAT(names_in(fabric, waves[0]), ElementsAre("leaf2", "leaf3", "spine1", "spine2", "leaf1"));
  EXPECT_THAT(waves[0].hosts, ElementsAre("n1", "n2", "n3"));
}

/// The rules once more, in the plainest code.
class Referee {
 public:
  Referee(const Fabric& fabric, WaveLimits limits)
      : limits_(std::move(limits)), tier_(topology::infer_tiers(fabric).of) {
    for (NodeIndex node = 0; node < fabric.nodes.size(); ++node) {
      for (const Port& port : fabric.nodes[node].ports) {
        if (!port.peer || !fabric.node(*port.peer).is_switch()) continue;
        if (fabric.nodes[node].is_switch()) cables_[node].push_back(port.peer->node);
        if (const auto host = fabric.nodes[node].host()) switches_[std::string(*host)].insert(port.peer->node);
      }
    }
  }

  std::set<std::string> hosts_on(const Nodes& down) const {
    std::set<std::string> hosts;
    for (const auto& [host, switches] : switches_) {
      if (std::ranges::any_of(switches, [&](NodeIndex node) { return down.contains(node); })) hosts.insert(host);
    }
    return hosts;
  }

  bool is_small_drain(std::size_t hosts) const {
    return 100.0 * double(hosts) <= limits_.max_drain_percent * double(switches_.size());
  }

  bool keeps_uplinks(const Nodes& down) const {
    return std::ranges::all_of(cables_, [&](const auto& entry) {
      double all = 0, lost = 0;
      Nodes neighbours;
      for (const NodeIndex other : entry.second) {
        if (tier_[other] <= tier_[entry.first]) continue;
        ++all;
        if (!down.contains(other)) continue;
        ++lost;
        neighbours.insert(other);
      }
      return down.contains(entry.first) || neighbours.size() <= 1 || 100 * lost <= limits_.max_loss_percent * all;
    });
  }

  bool keeps_paths(const Nodes& down, const std::set<std::string>& drained) const {
    Nodes staying;
    for (const auto& [host, switches] : switches_) {
      if (!drained.contains(host)) staying.insert(switches.begin(), switches.end());
    }
    for (const NodeIndex from : staying) {
      for (const auto& ways : {std::vector{1, -1}, std::vector{0}}) {
        const Nodes now = reach(from, ways, down);
        for (const NodeIndex to : reach(from, ways, {})) {
          if (staying.contains(to) && !now.contains(to)) return false;
        }
      }
    }
    return true;
  }

 private:
  /// A way is 1 for up, -1 for down and 0 for any.
  Nodes reach(NodeIndex from, const std::vector<int>& ways, const Nodes& down) const {
    Nodes seen{from};
    for (const int way : ways) {
      for (std::vector<NodeIndex> open(seen.begin(), seen.end()); !open.empty();) {
        const NodeIndex here = open.back();
        open.pop_back();
        if (!cables_.contains(here)) continue;
        for (const NodeIndex next : cables_.at(here)) {
          const bool is_way = way == 0 || way * (int(tier_[next]) - int(tier_[here])) > 0;
          if (is_way && !down.contains(next) && seen.insert(next).second) open.push_back(next);
        }
      }
    }
    return seen;
  }

  WaveLimits limits_;
  std::vector<unsigned> tier_;
  std::map<NodeIndex, std::vector<NodeIndex>> cables_;
  std::map<std::string, Nodes> switches_;  // by host
};

void join_at_random(Dice& dice, Cabling& cabling, const std::vector<NodeIndex>& lower,
                    const std::vector<NodeIndex>& upper) {
  for (const NodeIndex a : lower) {
    for (const NodeIndex b : upper) {
      if (b == upper.front() || dice.chance(85)) cabling.cable(a, b);
      if (dice.chance(25)) cabling.cable(a, b);
    }
  }
}

/// A ring, or a tree of two or three tiers with missing and doubled cables, rails, and hosts in odd places.
Fabric random_cluster(Dice& dice) {
  Cabling cabling;
  const bool is_ring = dice.chance(15);
  const unsigned pods = is_ring ? 1 : dice.between(1, 3);
  const auto cores = cabling.add_switches("core", pods > 1 ? dice.between(1, 4) : 0);
  for (unsigned pod = 0; pod < pods; ++pod) {
    const auto leaves = cabling.add_switches("leaf", dice.between(2, 6));
    const auto spines = cabling.add_switches("spine", is_ring ? 0 : dice.between(1, 4));
    join_at_random(dice, cabling, leaves, spines);
    join_at_random(dice, cabling, spines, cores);
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const NodeIndex next = leaves[(i + 1) % leaves.size()];
      if (is_ring || dice.chance(5)) cabling.cable(leaves[i], next);
      cabling.add_hosts(dice.chance(25) ? std::vector{leaves[i], next} : std::vector{leaves[i]}, dice.between(1, 5));
    }
    if (!is_ring && dice.chance(20)) cabling.add_hosts({dice.pick(spines)}, 1);
  }
  for (Node& node : cabling.fabric.nodes) node.firmware = Firmware{.psid = dice.chance(70) ? "A" : "B"};
  cabling.run_master_on("n" + std::to_string(dice.between(1, cabling.hosts)) + " mlx");
  return cabling.build();
}

WaveLimits random_limits(Dice& dice) {
  const std::vector<double> percents{0, 10, 25, 34, 50, 100};
  return {dice.pick(percents), dice.pick(percents), 200'000};
}

Nodes nodes_in(const Fabric& fabric, const Wave& wave) {
  Nodes nodes;
  for (const NodeId id : wave.switches) nodes.insert(*fabric.find(id));
  return nodes;
}

void expect_safe(const Fabric& fabric, const Referee& referee, const Wave& wave) {
  const Nodes down = nodes_in(fabric, wave);
  std::set<std::string> drained = referee.hosts_on(down);
  drained.insert(wave.stranded.begin(), wave.stranded.end());
  EXPECT_EQ(drained, std::set(wave.hosts.begin(), wave.hosts.end()));
  EXPECT_TRUE(referee.keeps_uplinks(down));
  EXPECT_TRUE(referee.keeps_paths(down, drained));

  const auto cuts_off_alone = [&](NodeIndex node) { return !referee.keeps_paths({node}, referee.hosts_on({node})); };
  EXPECT_TRUE(wave.stranded.empty() || std::ranges::any_of(down, cuts_off_alone));
  const auto drains_as_many_alone = [&](NodeIndex node) {
    return plan_one_wave(fabric, std::vector{node}).waves[0].hosts.size() == drained.size();
  };
  EXPECT_TRUE(referee.is_small_drain(drained.size()) || std::ranges::any_of(down, drains_as_many_alone));
}

TEST(Waves, ObeyEveryRuleOnRandomClusters) {
  test::for_seeds(150, [](Dice& dice) {
    const Fabric fabric = random_cluster(dice);
    const WaveLimits limits = random_limits(dice);
    std::vector<NodeIndex> switches = switches_of(fabric);
    std::erase_if(switches, [&](NodeIndex) { return dice.chance(15); });
    const NodeIndex own = fabric.port(*fabric.origin).peer->node;
    const NodeIndex manager = fabric.port(fabric.managers->front().at).peer->node;

    const std::vector<Wave> waves = plan_waves(fabric, switches, limits).waves;
    std::vector<NodeIndex> rebooted;
    std::set<std::string> tried;
    for (const Wave& wave : waves) {
      expect_safe(fabric, Referee(fabric, limits), wave);
      for (const NodeIndex node : nodes_in(fabric, wave)) {
        rebooted.push_back(node);
        if (node == own || node == manager) {
          EXPECT_EQ(wave.switches.size(), 1U);
          EXPECT_EQ(node == own, &wave == &waves.back() && wave.kind == WaveKind::own);
        } else {
          EXPECT_EQ(tried.insert(fabric.nodes[node].firmware->psid).second, wave.kind == WaveKind::trial);
        }
      }
    }
    EXPECT_THAT(rebooted, testing::UnorderedElementsAreArray(switches));
  });
}

TEST(Waves, NeverDrainTwoHostsOfAKeepUpGroup) {
  unsigned kept = 0, left_out = 0;
  test::for_seeds(150, [&](Dice& dice) {
    const Fabric fabric = random_cluster(dice);
    WaveLimits limits = random_limits(dice);
    const std::set<std::string> all = Referee(fabric, limits).hosts_on([&] {
      const auto switches = switches_of(fabric);
      return Nodes(switches.begin(), switches.end());
    }());
    const Names names(all.begin(), all.end());
    std::vector<std::set<std::string>> groups(dice.between(1, 3));
    for (auto& group : groups) {
      const std::size_t size = std::min<std::size_t>(dice.between(2, 3), all.size());
      while (group.size() < size) group.insert(dice.pick(names));
      limits.keep_up.push_back(find_keep_up_group(fabric, {group.begin(), group.end()}));
    }
    const auto drains_two = [&](const Wave& wave) {
      return std::ranges::any_of(groups, [&](const auto& group) {
        return std::ranges::count_if(wave.hosts, [&](const std::string& host) { return group.contains(host); }) > 1;
      });
    };

    const Schedule schedule = plan_waves(fabric, switches_of(fabric), limits);
    std::vector<NodeIndex> placed;
    for (const Wave& wave : schedule.waves) {
      expect_safe(fabric, Referee(fabric, limits), wave);
      EXPECT_FALSE(drains_two(wave));
      std::ranges::copy(nodes_in(fabric, wave), std::back_inserter(placed));
      kept += wave.kept_up.empty() ? 0 : 1;
    }
    for (const BlockedSwitch& blocked : schedule.blocked) {
      placed.push_back(*fabric.find(blocked.id));
      EXPECT_TRUE(drains_two(plan_one_wave(fabric, std::vector{placed.back()}).waves[0]));
      ++left_out;
    }
    EXPECT_THAT(placed, testing::UnorderedElementsAreArray(switches_of(fabric)));
  });
  EXPECT_GT(kept, 100U);
  EXPECT_GT(left_out, 20U);
}

/// By trying every trial and every way to part the rest. All switches have one PSID.
unsigned fewest_possible_waves(const Referee& referee, const std::vector<NodeIndex>& switches) {
  const unsigned all = (1U << switches.size()) - 1;
  std::vector<bool> is_allowed(all + 1);
  std::vector<unsigned> fewest(all + 1, 99);
  fewest[0] = 0;
  for (unsigned set = 1; set <= all; ++set) {
    Nodes down;
    for (unsigned rest = set; rest != 0; rest &= rest - 1) down.insert(switches[std::countr_zero(rest)]);
    const auto hosts = referee.hosts_on(down);
    const bool is_one_switchs =
        std::ranges::any_of(down, [&](NodeIndex node) { return referee.hosts_on({node}) == hosts; });
    is_allowed[set] = (is_one_switchs || referee.is_small_drain(hosts.size())) && referee.keeps_uplinks(down) &&
                      referee.keeps_paths(down, hosts);
    for (unsigned wave = set; wave != 0; wave = (wave - 1) & set) {
      if (is_allowed[wave]) fewest[set] = std::min(fewest[set], 1 + fewest[set & ~wave]);
    }
  }
  unsigned best = 99;
  for (unsigned trial = 1; trial <= all; trial *= 2) best = std::min(best, 1 + fewest[all & ~trial]);
  return best;
}

TEST(Waves, AreAsFewAsTheRulesAllow) {
  unsigned compared = 0;
  test::for_seeds(60, [&](Dice& dice) {
    Cabling cabling;
    const auto leaves = cabling.add_switches("leaf", dice.between(3, 6));
    join_at_random(dice, cabling, leaves, cabling.add_switches("spine", dice.between(2, 9 - leaves.size())));
    for (const NodeIndex leaf : leaves) cabling.add_hosts({leaf}, dice.between(3, 9));
    const Fabric fabric = cabling.build();
    const WaveLimits limits = random_limits(dice);
    std::vector<NodeIndex> switches = switches_of(fabric);
    std::erase(switches, leaves.front());

    const unsigned fewest = fewest_possible_waves(Referee(fabric, limits), switches);
    const auto waves = plan_waves(fabric, switches, limits).waves;
    if (std::ranges::any_of(waves, [](const Wave& wave) { return !wave.stranded.empty(); })) return;
    if (fewest == 99) return;  // some switch cuts off hosts, though its wave drains those anyway
    EXPECT_EQ(waves.size(), fewest);
    ++compared;
  });
  EXPECT_GT(compared, 30U);
}

}  // namespace
}  // namespace fabric_inspect::firmware
