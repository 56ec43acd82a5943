#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <map>

#include "checks/check_rig.hpp"
#include "checks/fabric/routing/finding_users.hpp"
#include "json/reader.hpp"
#include "routing/credit_loops.hpp"
#include "routing/impact.hpp"
#include "routing/multicast.hpp"
#include "routing/route_sweep.hpp"
#include "saved/snapshot.hpp"
#include "support/direct_networks.hpp"
#include "support/fabric_builder.hpp"
#include "survey/checkup.hpp"

namespace fabric_inspect::test {

namespace {

using checks::Check;
using checks::SkipCause;
constexpr AdaptiveRouting kAdaptive{.is_supported = true, .is_on = true, .service_levels = UINT16_MAX};

/// Five switches in a ring, on shortest paths.
class RingRig {
 public:
  explicit RingRig(unsigned hosts_each = 1)
      : rig(cluster_of(torus({5}), [=](unsigned) { return hosts_each; }, {.switches = sim::kQuantum2})) {}

  /// As lash does: routes that pass through one switch get an SL of their own.
  void separate_by_level() {
    Fabric& truth = rig.subnet.edit();
    truth.service_levels[{Lid{0}, Lid{kFirstMulticastLid}}] = 1;
    for (const PortRef from : routing::host_ports(truth)) {
      for (const PortRef to : routing::host_ports(truth)) {
        const auto ends = std::minmax({truth.port(from).peer->node, truth.port(to).peer->node});
        if (ends == std::pair(1U, 4U))
          truth.service_levels[{*truth.port(from).address->lid, *truth.port(to).address->lid}] = 1;
      }
    }
  }

  std::vector<std::string> findings() {
    const checks::FabricQuestion question{.rules = {.only = {Check::credit_loop}}};
    fabric = rig.walk();
    survey::survey_for_checks(rig.scheduler, fabric, question, {});
    diagnosis = checks::diagnose(fabric, nullptr, question);
    const Fabric saved = saved::read_snapshot(json::Document(snapshot_of(fabric), "saved"));
    EXPECT_EQ(lines_of(checks::diagnose(saved, nullptr, question)), lines_of(diagnosis));
    return lines_of(diagnosis);
  }

  const std::string& evidence() const { return diagnosis.findings.at(0).faults.at(0).evidence; }

  SimRig rig;
  Fabric fabric;
  checks::Diagnosis diagnosis;
};

TEST(CreditLoop, OnOneLaneIsAnErrorThatFewQuestionsProve) {
  RingRig ring(3);
  EXPECT_THAT(
      ring.findings(),
      ElementsAre("error credit-loop: a credit loop of 5 links through sw[0-4] can freeze the fabric under load"));
  EXPECT_THAT(ring.evidence(),
              testing::ContainsRegex("^sw0 port [12] VL 0 \\([^)]* to [^)]*\\) -> sw[14] port.*minhop"));
  EXPECT_EQ(ring.rig.transport.gmps.sent, 5U);
}

TEST(CreditLoop, IsNoneWhereLanesBreakIt) {
  RingRig ring;
  ring.separate_by_level();
  EXPECT_THAT(ring.findings(), IsEmpty());
  EXPECT_EQ(ring.diagnosis.verdict, checks::Verdict::clean);
}

TEST(CreditLoop, AMulticastTreeOnTheSameLaneClosesOne) {
  RingRig ring;
  ring.separate_by_level();
  ring.rig.subnet.edit().service_levels.erase({Lid{0}, Lid{kFirstMulticastLid}});
  EXPECT_THAT(ring.findings(), ElementsAre(HasSubstr("error credit-loop")));
  EXPECT_THAT(ring.evidence(), HasSubstr("(multicast group 0xc000)"));
}

TEST(CreditLoop, LevelsThatShareALaneAreNamedAsTheCause) {
  RingRig ring;
  ring.separate_by_level();
  for (NodeIndex node = 0; node < 5; ++node) {
    LaneTables tables;
    for (const PortNumber entry : std::array<PortNumber, 3>{1, 2, 21})
      tables[{entry, 1}] = tables[{entry, 2}] = {0, 0, 1, 1};
    ring.rig.subnet.edit().nodes[node].lane_tables = tables;
  }
  EXPECT_THAT(ring.findings(), ElementsAre(HasSubstr("error credit-loop")));
  EXPECT_THAT(ring.evidence(), HasSubstr("put those SLs on one lane"));
}

TEST(CreditLoop, IsUnsettledWhereTheAdministratorIsSilent) {
  RingRig ring;
  ring.rig.subnet.behaviour(ring.rig.subnet.truth().origin->node).ignored_class = mad::Class::subnet_admin;
  EXPECT_THAT(ring.findings(), ElementsAre(HasSubstr("warning credit-loop: a possible credit loop")));
  EXPECT_THAT(ring.evidence(), HasSubstr("cannot be settled"));
  EXPECT_THAT(ring.diagnosis.unseen, IsEmpty());
}

TEST(CreditLoop, NeedsNoQuestionWhereLinksHaveOneLane) {
  RingRig ring;
  for (Node& node : ring.rig.subnet.edit().nodes) {
    for (Port& port : node.ports) port.link.edit().data_lanes = 1;
  }
  EXPECT_THAT(ring.findings(), ElementsAre(HasSubstr("error credit-loop")));
  EXPECT_EQ(ring.rig.transport.gmps.sent, 0U);
}

TEST(CreditLoop, TheSampleOfPathsIsBoundedAndSaysSo) {
  RingRig ring(21);
  ring.separate_by_level();
  EXPECT_THAT(ring.findings(), ElementsAre(HasSubstr("note credit-loop: a possible")));
  EXPECT_THAT(ring.evidence(), HasSubstr("a sample of the paths"));
  EXPECT_LE(ring.rig.transport.gmps.sent, routing::LoopSearch::kMostPaths + 6);
}

class RoutingChecks : public CheckRig {
 protected:
  void set_everywhere(AdaptiveRouting state) {
    for (Node& each : rig.subnet.edit().nodes) {
      if (each.is_switch()) each.adaptive_routing = state;
    }
  }

  std::vector<Check> skipped_for(SkipCause cause) const {
    std::vector<Check> found;
    for (const checks::Skipped& each : diagnosis.skipped) {
      if (each.cause == cause) found.push_back(each.check);
    }
    return found;
  }

  /// Every other switch is in no group.
  void plant_group(const std::map<std::string, std::vector<PortNumber>>& ports) {
    for (Node& each : rig.subnet.edit().nodes) {
      const auto found = ports.find(each.label());
      if (each.is_switch())
        each.multicast = found == ports.end() ? MulticastTable{} : MulticastTable{{Lid{0xC123}, found->second}};
    }
  }

  Fabric with_tables() {
    Fabric fabric = rig.walk();
    survey::survey_for_checks(rig.scheduler, fabric, {.rules = {.only = {Check::credit_loop}}}, {});
    return fabric;
  }

  routing::Impact impact_of(const std::vector<PortRef>& removed, const std::vector<jobs::Job>& running = {}) {
    const Fabric fabric = with_tables();
    return routing::find_impact(fabric, removed, routing::host_ports(fabric), running);
  }
};

TEST_F(RoutingChecks, ALoopFreeFabricCostsNoLaneTableAndNoRequestToTheAdministrator) {
  const Fabric fabric = with_tables();
  EXPECT_EQ(rig.transport.gmps.sent, 0U);
  EXPECT_TRUE(std::ranges::none_of(fabric.nodes, [](const Node& each) { return each.lane_tables.was_asked(); }));
  EXPECT_THAT(routing::multicast_ports(fabric.node(at("a1")), Lid{kFirstMulticastLid}), testing::SizeIs(9));
}

TEST_F(RoutingChecks, AMulticastTreeMustJoinItsMembersOnce) {
  plant_group({{"a0", {1, 33}}, {"spine1", {1, 3}}, {"a1", {1, 2, 33}}});
  EXPECT_THAT(findings(), IsEmpty());
  plant_group({{"a0", {1}}, {"spine1", {1, 3}}, {"a1", {1, 2, 33}}});
  EXPECT_THAT(findings(), ElementsAre("error multicast-broken: the tree of multicast group 0xc123 is split at a0"));
  plant_group({{"a0", {1, 33, 34}}, {"spine1", {1, 2, 3}}, {"a1", {1, 33}}});
  EXPECT_THAT(findings(), testing::Contains(HasSubstr("multicast group 0xc123 has a cycle through spine1")));
}

TEST_F(RoutingChecks, AnUnreadMulticastTableBlamesNobodyAndLeavesTheRunComplete) {
  behaviour("spine1").ignored_attribute = mad::kMulticastForwardingTable;
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(diagnosis.unseen, IsEmpty());
  EXPECT_THAT(skipped_for(SkipCause::not_read), testing::Contains(Check::multicast_broken));
}

TEST_F(RoutingChecks, ALeafThatSendsEverythingByOneUplink) {
  for (unsigned host = 1; host <= 16; ++host) {
    for (const unsigned rail : {0, 2, 3}) set_route("a1", fmt::format("gpu{:02} mlx5_{}", host, rail), 33);
  }
  EXPECT_THAT(findings(), testing::Contains(testing::MatchesRegex("note route-balance: .*far more destinations.*")));
  EXPECT_THAT(diagnosis.findings.at(0).faults, testing::Contains(testing::Field(&checks::Fault::at, at("a1", 33))));
}

TEST_F(RoutingChecks, ADetour) {
  set_route("a1", "gpu13 mlx5_1", 33);
  set_route("spine1", "gpu13 mlx5_1", 1);
  set_route("a0", "gpu13 mlx5_1", 35);
  EXPECT_THAT(findings(), testing::Contains(
                              testing::MatchesRegex("note route-balance: spine1 sends .* a longer way than need be")));
}

TEST_F(RoutingChecks, SwitchesThatDisagreeOnAdaptiveRouting) {
  set_everywhere(kAdaptive);
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(skipped_for(SkipCause::adaptive_routing), ElementsAre(Check::credit_loop, Check::route_balance));
  node("b2").adaptive_routing = AdaptiveRouting{.is_supported = true};
  node("b3").adaptive_routing = AdaptiveRouting{.is_supported = true, .is_on = true, .service_levels = 0x5};
  node("a3").adaptive_routing = AdaptiveRouting{};
  EXPECT_THAT(
      findings(),
      ElementsAre("warning adaptive-routing: b2 has adaptive routing off, unlike other switches",
                  "warning adaptive-routing: b3 has adaptive routing on only for SL 0,2, unlike other switches"));
}

TEST_F(RoutingChecks, AModelThatIgnoresTheQuestionIsAskedAFewTimesOnly) {
  for (NodeIndex index = 0; index < rig.subnet.truth().nodes.size(); ++index)
    rig.subnet.behaviour(index).ignored_attribute = mad::kMellanoxGeneralInfo;
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(rig.scheduler.statistics().timeouts, 4U);
  EXPECT_THAT(skipped_for(SkipCause::not_read), testing::Contains(Check::adaptive_routing));
  EXPECT_THAT(diagnosis.unseen, IsEmpty());
}

TEST_F(RoutingChecks, PrivateTablesGiveNoVerdict) {
  node("b2").adaptive_routing = AdaptiveRouting{.is_supported = true, .has_private_tables = true};
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(skipped_for(SkipCause::private_tables), ElementsAre(Check::credit_loop, Check::route_balance));
}

TEST_F(RoutingChecks, WithAdaptiveRoutingAJobUsesEveryShortestPath) {
  question.selector.rail = "mlx5_1";
  set_route("a1", "gpu13 mlx5_1", 33);
  set_route("b1", "gpu01 mlx5_1", 33);
  set_link_rate(at("a1", 36), {Width::x1, Speed::hdr});
  EXPECT_THAT(findings({"gpu01", "gpu13"}), ElementsAre(HasSubstr("warning link-degraded")));
  set_everywhere(kAdaptive);
  EXPECT_THAT(findings({"gpu01", "gpu13"}), ElementsAre(HasSubstr("error link-degraded")));
  EXPECT_EQ(impact_of({at("a1", 36)}).use.routes, 2U * 8 * 57);
}

TEST_F(RoutingChecks, EndsThatDifferInMtuOrLanes) {
  port(at("a1", 33)).link.edit().mtu = 2048;
  port(at("gpu03 mlx5_2")).link.edit().data_lanes = 2;
  EXPECT_THAT(findings(),
              testing::UnorderedElementsAre(
                  "warning link-mismatch: the ends of a1 port 33 <-> spine1 port 3 differ in MTU",
                  "warning link-mismatch: the ends of a2 port 3 <-> gpu03 mlx5_2 port 1 differ in operational VLs"));
}

TEST_F(RoutingChecks, AFindingBetweenSwitchesNamesItsHostsAndJobs) {
  set_route("a1", "gpu13 mlx5_1", 36);
  set_link_rate(at("a1", 36), {Width::x1, Speed::hdr});
  question.selector = {.hosts = {"gpu01", "gpu13", "gpu14"}, .rail = "mlx5_1"};
  set_route("a1", "gpu14 mlx5_1", 33);
  set_route("b1", "gpu01 mlx5_1", 33);
  findings(question.selector.hosts);
  checks::name_link_users(diagnosis, with_tables(), question.selector, [] {
    return std::vector<jobs::Job>{{.id = "7", .hosts = {"gpu01", "gpu13"}}, {.id = "8", .hosts = {"gpu01", "gpu14"}}};
  });
  EXPECT_THAT(diagnosis.findings.at(0).hosts(), ElementsAre("gpu01", "gpu13"));
  EXPECT_THAT(diagnosis.findings.at(0).jobs, ElementsAre("7"));
}

TEST_F(RoutingChecks, OneUplinkCutsOffNobodyAndIsDisabledFromTheNearerEnd) {
  const routing::Impact impact = impact_of({at("b1", 33)});
  EXPECT_THAT(impact.hosts_cut_off, IsEmpty());
  EXPECT_THAT(impact.uplinks, ElementsAre(testing::FieldsAre(at("b1").node, 3U, 4U)));
  EXPECT_THAT(impact.ports_to_disable, ElementsAre(at("spine1", 11)));
}

TEST_F(RoutingChecks, ALeafWithoutUplinksIsCutOffWithItsJobs) {
  const routing::Impact impact = impact_of({at("spine2", 0), at("b1", 33), at("b1", 34)},
                                           {{.id = "7", .hosts = {"gpu09"}}, {.id = "8", .hosts = {"gpu01"}}});
  EXPECT_THAT(impact.hosts_cut_off, testing::AllOf(testing::SizeIs(8), testing::Each(testing::Ge("gpu09"))));
  EXPECT_THAT(impact.use.jobs, ElementsAre(testing::Field(&jobs::Job::id, "7")));
  for (const PortRef each : impact.ports_to_disable)
    EXPECT_THAT(each.node, testing::Not(testing::AnyOf(at("b1").node, at("spine2").node)));
}

TEST_F(RoutingChecks, TheOperatorsOwnLinkGetsNoCommand) {
  const routing::Impact impact = impact_of({at("a0", 20)});
  EXPECT_THAT(impact.ports_to_disable, IsEmpty());
  EXPECT_THAT(impact.out_of_reach, testing::SizeIs(1));
  EXPECT_TRUE(impact.cuts_off_manager);
}

}  // namespace

}  // namespace fabric_inspect::test
