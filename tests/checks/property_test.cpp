// A planted fault is never Clean, and a sound cable is never blamed, on fabrics as untidy as real ones.
#include "support/property.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <set>

#include "checks/fault_map.hpp"
#include "mad/performance.hpp"
#include "monitor/live/fabric_sampler.hpp"
#include "monitor/sweep_history.hpp"
#include "support/direct_networks.hpp"
#include "support/sim_rig.hpp"
#include "survey/checkup.hpp"

namespace fabric_inspect::test {
namespace {

using namespace std::chrono_literals;

SwitchCables random_two_tiers(Dice& dice, unsigned leaves) {
  SwitchCables cables;
  const unsigned spines = dice.between(2, 3), parallel = dice.between(1, 2);
  for (unsigned leaf = 0; leaf < leaves; ++leaf) {
    for (unsigned i = 0; i < spines * parallel; ++i) cables.emplace_back(leaf, leaves + i % spines);
  }
  return cables;
}

Fabric random_cluster(Dice& dice) {
  const bool is_ndr = dice.chance(50);
  const Makeup makeup{is_ndr ? sim::kQuantum2 : sim::kQuantum, is_ndr ? sim::kConnectX7 : sim::kConnectX6};
  const unsigned leaves = dice.between(4, 5);
  switch (dice.between(0, 3)) {
    case 0:
      return cluster_of(
          torus({3, 3}), [](unsigned) { return 3; }, makeup);
    case 1:
      return cluster_of(
          dragonfly(3), [](unsigned) { return 2; }, makeup);
    default:
      return cluster_of(
          random_two_tiers(dice, leaves), [&](unsigned at) { return at < leaves ? 6 : 0; }, makeup);
  }
}

/// A random cluster with all that sound ones gather, and up to three cables with a fault.
class UntidyCluster {
 public:
  explicit UntidyCluster(Dice& dice) : rig(random_cluster(dice)), dice_(dice) {
    std::vector<Link> cables = rig.subnet.truth().links();
    std::erase_if(cables, [&](Link cable) {
      return cable.a == rig.subnet.truth().origin || cable.b == rig.subnet.truth().origin;
    });
    for (NodeIndex node = 0; node < rig.subnet.truth().nodes.size(); ++node) give_quirks(rig.subnet.behaviour(node));
    for (const Link cable : cables) {
      if (is_of_host(cable)) add_reboots(cable);
      rig.subnet.counters(cable.b).set(Counter::fec_uncorrectable_blocks, dice.between(0, 30), {});
    }
    std::set<NodeIndex> touched;  // several faults at one switch can look like its design
    for (unsigned faults = dice.between(0, 3), hosts_off = dice.between(0, 3); faults + hosts_off > 0;) {
      const Link cable = dice.pick(cables);
      const bool is_fault = faults > 0;
      --(is_fault ? faults : hosts_off);
      if (touched.contains(cable.a.node) || touched.contains(cable.b.node)) continue;
      touched.insert({cable.a.node, cable.b.node});
      if (is_fault) plant_fault(cable);
      if (!is_fault && is_of_host(cable)) rig.subnet.take_down(cable.a);
    }
  }

  /// The faults are at their ports, and at no other.
  void expect_only_the_planted(const Fabric& fabric, const checks::Diagnosis& diagnosis) const {
    std::set<PortKey> blamed;
    const checks::FaultMap faults(fabric, diagnosis);
    for (const auto& [place, marks] : faults.places()) {
      if (place.port != 0) blamed.insert(place);
    }
    std::vector<std::string> summaries;
    summaries.reserve(diagnosis.findings.size());
    for (const checks::Finding& finding : diagnosis.findings) summaries.push_back(finding.summary);
    SCOPED_TRACE(fmt::format("planted: {}; found: {}", fmt::join(descriptions_, "; "), fmt::join(summaries, "; ")));
    for (const auto& [a, b] : planted_) EXPECT_GT(blamed.erase(a) + blamed.erase(b), 0U);
    EXPECT_THAT(blamed, testing::IsEmpty());
    EXPECT_EQ(diagnosis.verdict, planted_.empty() ? checks::Verdict::clean : checks::Verdict::fabric);
  }

  SimRig rig;

 private:
  bool is_of_host(Link cable) const { return !rig.subnet.truth().node(cable.b).is_switch(); }

  void give_quirks(sim::Behaviour& device) {
    if (dice_.chance(40)) device.long_errors = dice_.chance(70) ? sim::LongErrors::zeros : sim::LongErrors::no_counts;
    if (dice_.chance(10)) device.refused_counters = mad::kPortCountersExtended;
    if (dice_.chance(10)) device.counters = {.extended = true, .xmit_wait = true};
  }

  /// Only the switch remembers them.
  void add_reboots(Link cable) {
    const unsigned reboots = dice_.between(10, 100);
    rig.subnet.counters(cable.a).set(Counter::link_downed, reboots, {});
    rig.subnet.counters(cable.a).set(Counter::xmit_discards, reboots * dice_.between(0, 40), {});
  }

  void plant_fault(Link cable) {
    const Fabric& truth = rig.subnet.truth();
    planted_.emplace_back(truth.key(cable.a), truth.key(cable.b));
    sim::PortCounters& either = rig.subnet.counters(dice_.chance(50) ? cable.a : cable.b);
    const unsigned kind = dice_.between(0, is_of_host(cable) ? 3 : 4);
    descriptions_.push_back(fmt::format("kind {} at {}", kind, truth.label(cable.a)));
    if (kind == 0) either.set_rate(Counter::symbol_errors, 300, {});
    if (kind == 1) rig.subnet.counters(cable.b).set(Counter::symbol_errors, dice_.chance(50) ? 7000 : 1e6, {});
    for (const PortRef end : {cable.a, cable.b}) {
      if (kind == 2) rig.subnet.edit().port(end).link.edit().width = Width::x1;
      if (kind == 3) rig.subnet.counters(end).set_rate(Counter::link_error_recoveries, 4, {});
    }
    if (kind == 4) rig.subnet.take_down(cable.a);
  }

  Dice& dice_;
  std::vector<std::pair<PortKey, PortKey>> planted_;
  std::vector<std::string> descriptions_;
};

TEST(PlantedFaults, AreAllThatIbdoctorBlames) {
  for_seeds(40, [](Dice& dice) {
    UntidyCluster cluster(dice);
    Fabric fabric = cluster.rig.walk();
    // Shortest paths do loop on these cablings, and are uneven, which is no fault of any cable.
    const checks::FabricQuestion question{
        .rules = {.skip = {checks::Check::credit_loop, checks::Check::route_balance}}};
    const std::optional<Fabric> first = survey::survey_for_checks(cluster.rig.scheduler, fabric, question, {1s});
    cluster.expect_only_the_planted(fabric, checks::diagnose(fabric, &first.value(), question));
  });
}

TEST(PlantedFaults, AreAllThatAMonitorBlames) {
  for_seeds(40, [](Dice& dice) {
    UntidyCluster cluster(dice);
    Clock& clock = cluster.rig.clock;
    clock.sleep_until(clock.now() + 1s);
    const auto sampler = monitor::fabric_sampler(
        {.connect = [&] { return std::make_unique<sim::SimTransport>(cluster.rig.subnet, kNoFaults); }}, clock);
    sampler->start({}, {});
    monitor::SweepHistory history(2, 1s);
    monitor::SweepWindow window;
    for (int sweep = 0; sweep < 3; ++sweep) {
      window = history.add(sampler->sweep(750ms, {}));
      clock.sleep_until(clock.now() + 1s);
    }
    cluster.expect_only_the_planted(window.sweep->topology->fabric, monitor::diagnose(window, {}));
  });
}

}  // namespace
}  // namespace fabric_inspect::test
