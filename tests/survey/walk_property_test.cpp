#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "support/property.hpp"
#include "support/sim_rig.hpp"

namespace fabric_inspect::survey {
namespace {

/// Connected or not, with loops, parallel links and cables that join a switch to itself. Descriptions are unique.
Fabric random_fabric(test::Dice& dice) {
  sim::Builder builder;
  sim::Product small = sim::kQuantum;
  small.ports = 8;
  const unsigned switches = dice.between(1, 12);
  for (unsigned i = 0; i < switches; ++i) builder.add(small, fmt::format("s{}", i));
  std::vector<PortRef> free;
  for (NodeIndex index = 0; index < switches; ++index) {
    for (PortNumber port = 1; port <= small.ports; ++port) free.push_back({index, port});
  }
  const auto take = [&] {
    std::swap(dice.pick(free), free.back());
    const PortRef port = free.back();
    free.pop_back();
    return port;
  };
  sim::Product dual = sim::kConnectX6;
  dual.ports = 2;
  for (unsigned i = dice.between(1, 2 * switches); i > 0; --i) {
    const NodeIndex host = builder.add(dual, fmt::format("h{}", i));
    builder.cable(PortRef{host, 1}, take());
    if (dice.chance(25)) builder.cable(PortRef{host, 2}, take());
  }
  for (unsigned i = dice.between(switches, 2 * switches); i > 0; --i) {
    const PortRef a = take();
    builder.cable(a, take());
  }
  if (dice.chance(70)) builder.add_manager({switches, 1}, ManagerState::master, 0);
  return builder.finish(dice.chance(80) ? PortRef{switches, 1} : PortRef{0, 0});
}

/// The ports by which a directed route can enter a node, without crossing the ports in `stops`.
std::set<PortRef> reachable_ports(const Fabric& truth, const std::set<PortRef>& stops = {}) {
  std::set<PortRef> entered{*truth.origin};
  for (std::vector<PortRef> left{*truth.origin}; !left.empty();) {
    const PortRef entry = left.back();
    left.pop_back();
    for (const Port& port : truth.node(entry).ports) {
      const PortRef exit{entry.node, port.number};
      if (!port.peer || stops.contains(exit) || (!truth.node(entry).is_switch() && exit != truth.origin)) continue;
      if (entered.insert(*port.peer).second) left.push_back(*port.peer);
    }
  }
  return entered;
}

PortRef in_truth(const Fabric& truth, const Fabric& seen, PortRef ref) {
  return {*truth.find(seen.node(ref).id), ref.port};
}

void expect_nothing_invented(const Fabric& truth, const Fabric& seen) {
  for (const Node& node : seen.nodes) {
    ASSERT_TRUE(truth.find(node.id)) << to_string(node.id);
    const Node& real = truth.nodes[*truth.find(node.id)];
    EXPECT_EQ(node.description.value_or(*real.description), real.description);
    for (const Port& port : node.ports) {
      const Port* real_port = real.find_port(port.number);
      ASSERT_NE(real_port, nullptr);
      EXPECT_TRUE(!port.address->lid || port.address->lid == real_port->address->lid);
      EXPECT_TRUE(!port.link->rate() || port.link->rate() == real_port->link->rate());
    }
  }
  for (const Link link : seen.links()) {
    EXPECT_EQ(truth.port(in_truth(truth, seen, link.a)).peer, in_truth(truth, seen, link.b));
  }
}

void expect_all_found_or_behind_a_gap(const Fabric& truth, const Fabric& seen) {
  std::set<PortRef> stops;
  for (const Gap& gap : seen.gaps) {
    stops.insert(in_truth(truth, seen, *gap.at));
    if (gap.cause != Cause::node_incomplete) continue;
    // It covers the ports that the node beyond it never told of.
    const PortRef beyond = seen.port({gap.at->node, std::max<PortNumber>(gap.at->port, 1)}).peer.value_or(*gap.at);
    for (const NodeIndex index : {gap.at->node, beyond.node}) {
      for (const Port& port : seen.nodes[index].ports) {
        if (!port.link->state) stops.insert(in_truth(truth, seen, {index, port.number}));
      }
    }
  }
  for (const PortRef ref : reachable_ports(truth, stops)) {
    const auto index = seen.find(truth.node(ref).id);
    ASSERT_TRUE(index) << truth.label(ref);
    EXPECT_TRUE(ref == truth.origin || seen.port({*index, ref.port}).peer) << truth.label(ref);
  }
}

TEST(WalkProperty, WithoutFaultsItFindsAllThatIsReachable) {
  test::for_seeds(150, [](test::Dice& dice) {
    const Fabric truth = random_fabric(dice);
    const Fabric seen = test::SimRig(truth).walk();
    EXPECT_TRUE(seen.gaps.empty());
    expect_nothing_invented(truth, seen);
    expect_all_found_or_behind_a_gap(truth, seen);
  });
}

TEST(WalkProperty, WithFaultsItInventsNothingAndReportsWhatItMissed) {
  test::for_seeds(400, [](test::Dice& dice) {
    const Fabric truth = random_fabric(dice);
    const auto sometimes = [&](unsigned most_percent) {
      return dice.chance(40) ? dice.between(0, most_percent) / 100.0 : 0;
    };
    test::SimRig rig(truth);
    const auto soon = [&] { return Instant(std::chrono::microseconds(dice.between(1, 6000))); };
    rig.subnet.at(Instant(Duration(1)), [&] {
      rig.transport.injected = {test::kNoFaults.wire, test::kNoFaults.service, sometimes(50),
                                sometimes(3),         sometimes(10),           sometimes(30),
                                sometimes(30),        sometimes(30),           sometimes(30)};
    });
    for (NodeIndex index = 0; index < truth.nodes.size(); ++index) {
      const sim::Behaviour broken{.is_silent = true, .forwards = dice.chance(50)};
      if (dice.chance(8)) rig.subnet.at(soon(), [&rig, index, broken] { rig.subnet.behaviour(index) = broken; });
    }
    for (const Link link : truth.links()) {
      if (dice.chance(4)) rig.subnet.at(soon(), [&rig, link] { rig.subnet.take_down(link.a); });
    }
    const Fabric seen = rig.walk();
    expect_nothing_invented(truth, seen);
    expect_all_found_or_behind_a_gap(rig.subnet.truth(), seen);
  });
}

TEST(WalkProperty, TwinsAreNeverMergedSilently) {
  test::for_seeds(300, [](test::Dice& dice) {
    Fabric truth = random_fabric(dice);
    Node& copy = dice.pick(truth.nodes);
    const Node& original = dice.pick(truth.nodes);
    copy.id = original.id;
    std::set<std::string> expected, found;
    for (const PortRef ref : reachable_ports(truth)) expected.insert(*truth.node(ref).description);
    const Fabric seen = test::SimRig(truth).walk();
    for (const Node& node : seen.nodes) EXPECT_TRUE(found.insert(*node.description).second) << *node.description;
    EXPECT_TRUE(found == expected || !seen.gaps.empty());
  });
}

}  // namespace
}  // namespace fabric_inspect::survey
