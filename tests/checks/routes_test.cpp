#include "model/routes.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "checks/check_rig.hpp"

namespace fabric_inspect::test {
namespace {

using Routes = CheckRig;
using Jobs = CheckRig;

TEST_F(Routes, ADeadEnd) {
  set_route("a1", "gpu13 mlx5_1", ForwardingTable::kNoRoute);
  EXPECT_THAT(findings(), ElementsAre("error route-broken: routes to 1 LID end early: a1 has no route"));
  EXPECT_EQ(first_fault().evidence, "8 routes to gpu13");
  EXPECT_THAT(findings({"gpu01", "gpu13"}), ElementsAre(HasSubstr("error route-broken")));
  EXPECT_THAT(findings({"gpu01", "gpu14"}), IsEmpty());
}

TEST_F(Routes, ALoopIsReportedOnceHoweverManyRoutesEnterIt) {
  set_route("b1", "gpu13 mlx5_1", 33);
  EXPECT_THAT(findings(), ElementsAre("error route-broken: routes to 1 LID never arrive: spine1 port 11 -> b1 port 33 "
                                      "is part of a loop"));
}

TEST_F(Routes, ALidThatNoSwitchKnowsIsOneFinding) {
  for (const char* name : {"a0", "a1", "a2", "a3", "b0", "b1", "b2", "b3"}) {
    set_route(name, "gpu13 mlx5_1", ForwardingTable::kNoRoute);
  }
  EXPECT_THAT(findings(),
              ElementsAre("error route-broken: gpu13 mlx5_1 port 1 (LID 61) is missing from the forwarding tables"));
}

TEST_F(Routes, StaleTablesAndTheirDeadCableAreOneFinding) {
  set_route("a1", "gpu13 mlx5_1", 33);
  rig.subnet.take_down(at("a1", 33));
  EXPECT_THAT(findings(), ElementsAre(testing::MatchesRegex("error route-broken: .* end early: a1 port 33 is down")));
  EXPECT_THAT(first_fault().also, testing::IsSupersetOf({checks::Check::link_down, checks::Check::uplinks_uneven}));
}

TEST_F(Routes, AnUnreadTableIsNoCleanVerdict) {
  behaviour("b2").ignored_attribute = mad::kLinearForwardingTable;
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(diagnosis.unseen, ElementsAre(testing::StartsWith("the forwarding table of b2: no answer")));
}

TEST_F(Routes, ALinkThatCarriesMostOfAJob) {
  question.selector.rail = "mlx5_1";
  for (const char* host : {"gpu09", "gpu10", "gpu11", "gpu12"}) set_route("a1", fmt::format("{} mlx5_1", host), 34);
  for (int i = 0; i < 2; ++i) set_route("b1", fmt::format("gpu0{} mlx5_1", i + 1), static_cast<PortNumber>(33 + i));
  EXPECT_THAT(findings({"gpu01", "gpu02", "gpu09", "gpu10", "gpu11", "gpu12"}),
              ElementsAre("note route-shared: a1 port 34 <-> spine1 port 4 carries far more of the job's routes than "
                          "its peers"));
}

TEST_F(Jobs, AFaultCountsByWhatItMeansToTheHosts) {
  question.selector.rail = "mlx5_1";
  set_route("a1", "gpu09 mlx5_1", 33);
  set_route("b1", "gpu01 mlx5_1", 33);
  const auto verdict_with_errors_at = [&](PortRef bad) {
    set_rising(bad, Counter::symbol_errors, 500);
    findings({"gpu01", "gpu09"});
    set_rising(bad, Counter::symbol_errors, 0);
    set_total(bad, Counter::symbol_errors, 0);
    return diagnosis.findings.empty() ? "nothing" : word(diagnosis.findings[0].severity);
  };
  EXPECT_EQ(verdict_with_errors_at(at("a1", 1)), "error");
  EXPECT_EQ(verdict_with_errors_at(at("a1", 33)), "error");
  EXPECT_EQ(verdict_with_errors_at(at("a1", 36)), "warning");
  EXPECT_EQ(verdict_with_errors_at(at("a1", 2)), "nothing");
  EXPECT_EQ(verdict_with_errors_at(at("a2", 33)), "nothing");
}

TEST_F(Jobs, FaultsElsewhereDoNotSpoilTheVerdict) {
  behaviour("gpu03 mlx5_0").is_silent = true;
  behaviour("b2").is_silent = true;
  set_link_rate(at("a1", 4), {Width::x1, Speed::hdr});
  swap_cables(at("gpu05 mlx5_1"), at("gpu05 mlx5_3"));
  set_total(at("a3", 6), Counter::symbol_errors, 4000);
  rig.subnet.take_down(at("a3", 6));
  question.selector.rail = "mlx5_[01]";
  EXPECT_THAT(findings({"gpu01", "gpu09"}), IsEmpty());
  EXPECT_EQ(diagnosis.verdict, checks::Verdict::clean);
}

TEST_F(Jobs, ALidStandsForItsHostEvenWithoutAName) {
  node("gpu12 mlx5_1").description = "MT4123 ConnectX6 Mellanox Technologies";
  set_link_rate(at("b1", 4), {Width::x1, Speed::hdr});
  set_link_rate(at("a3", 3), {Width::x1, Speed::hdr});
  EXPECT_THAT(findings({"20", "0x39"}),
              ElementsAre(HasSubstr("a3 port 3 <-> gpu03"), HasSubstr("b1 port 4 <-> lid57")));
  EXPECT_THAT(question.selector.hosts, ElementsAre("gpu03", "lid57"));
  EXPECT_THROW(findings({"2"}), InputError);
}

TEST_F(Jobs, TwoHostsCostFewerQuestionsThanTheFabric) {
  findings({"gpu01", "gpu02"});
  const std::uint64_t for_two = rig.transport.gmps.sent;
  question.selector.hosts.clear();
  findings();
  EXPECT_LT(for_two, (rig.transport.gmps.sent - for_two) * 2 / 3);
}

}  // namespace
}  // namespace fabric_inspect::test
