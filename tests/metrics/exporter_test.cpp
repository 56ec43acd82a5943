#include <gmock/gmock.h>

#include "metrics/scrape.hpp"
#include "sim/builder.hpp"
#include "support/property.hpp"

namespace fabric_inspect::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr NodeIndex kAdmin = 0, kNode1 = 1, kNode2 = 2, kLeaf1 = 3, kLeaf2 = 4;
/// Enough for the routine check of every port.
constexpr unsigned kAMinute = 5;

/// admin and node1 on ports 1 and 2 of leaf1, node2 on port 1 of leaf2, and two cables between the leaves.
sim::Builder two_leaves() {
  sim::Builder builder;
  for (const char* name : {"admin mlx5_0", " node1 mlx5_0 ", "node2 mlx5_0"}) builder.add(sim::kConnectX6, name);
  for (const char* name : {"leaf1", "leaf2"}) builder.add(sim::kQuantum, name);
  builder.cable(kAdmin, kLeaf1);
  builder.cable(kNode1, kLeaf1);
  builder.cable(kNode2, kLeaf2);
  builder.cable(PortRef{kLeaf1, 21}, PortRef{kLeaf2, 21});
  builder.cable(PortRef{kLeaf1, 22}, PortRef{kLeaf2, 22});
  builder.add_manager({kAdmin, 1}, ManagerState::master, 0);
  return builder;
}

Fabric finished(sim::Builder builder = two_leaves()) { return builder.finish({kAdmin, 1}); }

TEST(Exporter, GivesDataInBytesAndAllElseAsRead) {
  ExporterRig rig(finished());
  rig.subnet.counters({kLeaf1, 2}).set(Counter::tx_data, 1000, {});
  rig.subnet.counters({kLeaf1, 2}).set(Counter::xmit_wait, 77, {});
  rig.subnet.counters({kLeaf1, 2}).set(Counter::qp1_dropped, 5, {});
  rig.subnet.counters({kNode1, 1}).set(Counter::rx_data, 0x1p63, {});
  const Scrape scrape = rig.scrape();
  EXPECT_THAT(scrape.values("switch_port_transmit_data_bytes_total", rig.at({kLeaf1, 2})), ElementsAre(4000));
  EXPECT_THAT(scrape.values("switch_port_transmit_wait_total", rig.at({kLeaf1, 2})), ElementsAre(77));
  EXPECT_THAT(scrape.values("switch_port_qp1_dropped_total", rig.at({kLeaf1, 2})), ElementsAre(5));
  EXPECT_THAT(scrape.values("hca_port_receive_data_bytes_total", rig.at({kNode1, 1})), ElementsAre(0x1p65));
}

TEST(Exporter, GivesEachCabledPortOneUplinkWithTheLabelsOfItsCounters) {
  ExporterRig rig(finished());
  const Scrape scrape = rig.scrape();
  const auto counters = scrape.labels("switch_port_symbol_error_total");
  ASSERT_THAT(counters, SizeIs(7));
  EXPECT_THAT(scrape.labels("switch_uplink_info"), SizeIs(7));
  for (std::string port : counters) {
    port.back() = ',';
    EXPECT_THAT(scrape.values("switch_uplink_info", port), ElementsAre(1)) << port;
  }
  EXPECT_THAT(scrape.labels("hca_info", R"(hca="node1 mlx5_0",lid="2"})"), SizeIs(1));
}

TEST(Exporter, VouchesForNoLinkBehindASilentSwitch) {
  ExporterRig rig(finished());
  rig.scrape();
  rig.subnet.behaviour(kLeaf2).is_silent = true;
  rig.subnet.take_down({kNode2, 1});
  const Scrape blind = rig.scrape(kAMinute);
  for (const char* name : {"port_link_up", "port_link_info", "uplink_info"}) {
    EXPECT_THAT(blind.values(std::string("hca_") + name, rig.at({kNode2, 1})), IsEmpty()) << name;
    EXPECT_THAT(blind.values(std::string("switch_") + name, rig.at({kLeaf2, 1})), IsEmpty()) << name;
    EXPECT_THAT(blind.values(std::string("switch_") + name, rig.at({kLeaf1, 21})), ElementsAre(1)) << name;
  }
  rig.subnet.behaviour(kLeaf2).is_silent = false;
  EXPECT_THAT(rig.scrape(2 * kAMinute).values("hca_port_link_up", rig.at({kNode2, 1})), ElementsAre(0));
}

TEST(Exporter, LetsNoDescriptionEndItsLabelOrItsLine) {
  Fabric fabric = finished();
  fabric.nodes[kNode1].description = "a\"} 1\nup{b=\"\\";
  EXPECT_THAT(ExporterRig(fabric).scrape().labels("hca_info", R"(lid="2")"),
              ElementsAre(HasSubstr(R"(hca="a\"} 1\\x0aup{b=\"\\",lid="2"})")));
}

TEST(Exporter, MakesEachPortOfAnAdapterADevice) {
  sim::Builder builder = two_leaves();
  const NodeIndex both = builder.add(sim::kConnectX3, "both mlx4_0");
  builder.cable(both, kLeaf1, LinkRate{Width::x4, Speed::qdr});
  builder.cable(both, kLeaf2, LinkRate{Width::x1, Speed::sdr});
  ExporterRig rig(finished(builder));
  const Scrape scrape = rig.scrape();
  EXPECT_THAT(scrape.labels("hca_info", "both mlx4_0"), SizeIs(2));
  EXPECT_THAT(scrape.values("hca_rate_bytes_per_second"), ElementsAre(25e9, 25e9, 25e9, 4e9, 0.25e9));
  EXPECT_THAT(scrape.values("hca_raw_rate_bytes_per_second"),
              ElementsAre(26.5625e9, 26.5625e9, 26.5625e9, 5e9, 0.3125e9));
}

TEST(Exporter, MakesThePlanesOfAPortOneDevice) {
  sim::Builder builder = two_leaves();
  const NodeIndex gpu = builder.add(sim::kConnectX8, "gpu mlx5_0");
  const NodeIndex leaf = builder.add(sim::kQuantum3, "leaf3");
  builder.cable(leaf, kLeaf1);
  for (int plane = 0; plane < 4; ++plane) builder.cable(gpu, leaf, LinkRate{Width::x1, Speed::xdr});
  builder.join_planes(gpu);
  ExporterRig rig(finished(builder));
  const Scrape scrape = rig.scrape();
  const std::string guid = to_string(*rig.subnet.truth().port({gpu, 1}).address->port_guid);
  EXPECT_THAT(scrape.labels("hca_info", guid), SizeIs(1));
  EXPECT_THAT(scrape.labels("hca_uplink_info", guid), SizeIs(4));
  EXPECT_THAT(scrape.values("hca_rate_bytes_per_second", guid), ElementsAre(100e9));
  EXPECT_THAT(scrape.values("hca_raw_rate_bytes_per_second", guid), ElementsAre(106.25e9));
}

TEST(Exporter, ServesOneOfTwoAdaptersThatShareAGuid) {
  Fabric fabric = finished();
  fabric.nodes[kNode2].id = {fabric.nodes[kNode1].id.guid, 1};
  fabric.port({kNode2, 1}).address.edit().port_guid = fabric.port({kNode1, 1}).address->port_guid;
  const Scrape scrape = ExporterRig(fabric).scrape();
  EXPECT_THAT(scrape.labels("hca_info"), SizeIs(2));
  EXPECT_THAT(scrape.values("exporter_unread_ports", "duplicate_guid"), ElementsAre(1));
  EXPECT_THAT(scrape.values("doctor_findings", R"("duplicate-guid",severity="error")"), ElementsAre(1));
}

TEST(Exporter, LeavesOutTheCountersOfASilentDeviceUntilItAnswersAgain) {
  ExporterRig rig(finished());
  const std::string port = rig.at({kNode2, 1}), device = port.substr(0, port.find(','));
  EXPECT_THAT(rig.scrape().values("hca_collect_timeout"), ElementsAre(0, 0, 0));

  rig.subnet.behaviour(kNode2).ignored_class = mad::Class::performance;
  Scrape scrape = rig.scrape();
  for (const auto& [series, value] : scrape.series) {
    EXPECT_THAT(series, testing::Not(HasSubstr("_total" + port)));
  }
  EXPECT_THAT(scrape.values("hca_collect_timeout", device), ElementsAre(1));
  EXPECT_THAT(scrape.values("exporter_collect_timeouts", R"("hca")"), ElementsAre(1));
  EXPECT_THAT(scrape.values("exporter_unread_ports"), ElementsAre(1));
  EXPECT_THAT(scrape.values("exporter_mad_timeouts_total"), ElementsAre(Gt(0)));
  EXPECT_THAT(scrape.values("hca_port_symbol_error_total"), SizeIs(2));

  rig.subnet.behaviour(kNode2).ignored_class.reset();
  scrape = rig.scrape(kAMinute);
  EXPECT_THAT(scrape.values("hca_port_symbol_error_total"), SizeIs(3));
  EXPECT_THAT(scrape.values("exporter_collect_timeouts"), Each(0));
}

TEST(Exporter, MarksAFullCounterAndLeavesOutThoseThatADeviceLacks) {
  ExporterRig rig(finished());
  rig.subnet.behaviour(kLeaf2).counters = {};
  rig.subnet.counters({kLeaf2, 1}).set(Counter::symbol_errors, 1e6, {});
  rig.subnet.counters({kLeaf1, 1}).set(Counter::symbol_errors, 1e6, {});
  const Scrape scrape = rig.scrape();
  EXPECT_THAT(scrape.values("switch_port_symbol_error_total", rig.at({kLeaf2, 1})), ElementsAre(65535));
  EXPECT_THAT(scrape.labels("switch_port_counter_saturated"),
              ElementsAre(rig.at({kLeaf2, 1}) + R"(,counter="symbol_error_total"})"));
  EXPECT_THAT(scrape.values("switch_port_unicast_receive_packets_total", rig.at({kLeaf2, 1})), IsEmpty());
  EXPECT_THAT(scrape.values("switch_port_unicast_receive_packets_total", rig.at({kLeaf1, 1})), SizeIs(1));
}

TEST(Exporter, ServesOnlyTheChosenCounters) {
  const Scrape scrape = ExporterRig(finished(), "wait,details").scrape();
  EXPECT_THAT(scrape.values("switch_port_transmit_wait_total"), SizeIs(7));
  EXPECT_THAT(scrape.values("switch_port_dli_mapping_errors_total"), SizeIs(7));
  EXPECT_THAT(scrape.values("switch_collect_error", "switch-rcv-err"), ElementsAre(0, 0));
  EXPECT_THAT(scrape.values("switch_port_transmit_data_bytes_total"), IsEmpty());
}

TEST(Exporter, GivesFirmwareAndAnUptimeThatRuns) {
  ExporterRig rig(finished());
  const Scrape first = rig.scrape();
  EXPECT_THAT(first.labels("switch_hardware_info", "leaf1"),
              ElementsAre(HasSubstr(R"(firmware_version="27.2012.1010",psid="MT_0000000063",switch="leaf1"})")));
  const double uptime = first.values("switch_uptime_seconds").at(0);
  EXPECT_THAT(rig.scrape(2).values("switch_uptime_seconds").at(0), DoubleNear(uptime + 30, 2));
}

TEST(Exporter, CountsTheDevicesThatKeepTheirFirmwareToThemselves) {
  ExporterRig rig(finished());
  rig.subnet.behaviour(kNode1).vendor_key = 1;
  const Scrape scrape = rig.scrape();
  EXPECT_THAT(scrape.values("hca_hardware_info"), SizeIs(2));
  EXPECT_THAT(scrape.values("exporter_unread_firmware"), ElementsAre(1));
}

TEST(Exporter, SaysNothingOfTheFabricWhileTheLocalLinkIsDown) {
  ExporterRig rig(finished());
  rig.scrape();
  rig.subnet.take_down({kAdmin, 1});
  const Scrape blind = rig.scrape();
  for (const auto& [series, value] : blind.series) EXPECT_THAT(series, testing::StartsWith("infiniband_exporter_"));
  EXPECT_THAT(blind.values("exporter_collect_errors"), ElementsAre(1));

  rig.subnet.bring_up({kAdmin, 1});
  EXPECT_THAT(rig.scrape(2).values("switch_port_symbol_error_total"), SizeIs(7));
}

TEST(Exporter, HasAClockByWhichRatesAreExact) {
  ExporterRig rig(finished());
  rig.subnet.counters({kLeaf1, 2}).set_rate(Counter::tx_data, 1e9, {});
  const Scrape before = rig.scrape(2), after = rig.scrape(3);
  const auto rise = [&](std::string_view name, std::string_view labels) {
    return after.values(name, labels).at(0) - before.values(name, labels).at(0);
  };
  const double bytes = rise("switch_port_transmit_data_bytes_total", rig.at({kLeaf1, 2}));
  EXPECT_NEAR(bytes / rise("exporter_sweep_clock_seconds_total", ""), 4e9, 1e6);
}

TEST(LinkUp, KeepsBothEndsOfALinkThatWentDown) {
  ExporterRig rig(finished());
  const Scrape before = rig.scrape();
  rig.subnet.take_down({kLeaf1, 2});
  const Scrape after = rig.scrape(kAMinute);
  EXPECT_EQ(after.labels("switch_port_link_up"), before.labels("switch_port_link_up"));
  EXPECT_THAT(after.values("switch_port_link_up", R"(uplink="node1 mlx5_0")"), ElementsAre(0));
  EXPECT_THAT(after.values("hca_port_link_up"), ElementsAre(1, 0, 1));
  for (const char* name : {"switch_uplink_info", "switch_port_link_info", "switch_port_link_downed_total",
                           "switch_port_rate_bytes_per_second"}) {
    EXPECT_THAT(after.values(name, rig.at({kLeaf1, 2})), IsEmpty()) << name;
  }

  rig.subnet.bring_up({kLeaf1, 2});
  EXPECT_THAT(rig.scrape(kAMinute).values("hca_port_link_up"), ElementsAre(1, 1, 1));
}

TEST(LinkUp, IsUnknownBehindASwitchThatIsCutOff) {
  ExporterRig rig(finished());
  rig.scrape();
  rig.subnet.take_down({kLeaf1, 21});
  rig.subnet.take_down({kLeaf1, 22});
  const Scrape scrape = rig.scrape(kAMinute);
  EXPECT_THAT(scrape.values("switch_port_link_up", R"(uplink_type="SW")"), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(scrape.values("switch_port_link_up", "node2"), IsEmpty());
  EXPECT_THAT(scrape.values("hca_port_link_up", "node2"), IsEmpty());
}

TEST(LinkUp, StaysUpToANodeThatHangs) {
  ExporterRig rig(finished());
  rig.scrape();
  rig.subnet.behaviour(kNode2).is_silent = true;
  const Scrape scrape = rig.scrape(kAMinute);
  EXPECT_THAT(scrape.values("switch_port_link_up", "node2"), ElementsAre(1));
  EXPECT_THAT(scrape.values("exporter_gaps", "no_answer"), ElementsAre(1));
}

TEST(LinkUp, ForgetsTheOldPortOfACableThatWasMoved) {
  ExporterRig rig(finished());
  rig.scrape();
  const LinkEnd link = rig.subnet.truth().port({kLeaf1, 2}).link;
  rig.subnet.take_down({kLeaf1, 2});
  rig.scrape(kAMinute);
  Fabric& truth = rig.subnet.edit();
  truth.connect({kNode1, 1}, {kLeaf1, 9});
  truth.port({kNode1, 1}).link = truth.port({kLeaf1, 9}).link = link;
  const Scrape scrape = rig.scrape(kAMinute);
  EXPECT_THAT(scrape.labels("switch_port_link_up", "node1"), ElementsAre(HasSubstr(R"(port="9")")));
  EXPECT_THAT(scrape.values("switch_port_link_up"), Each(1));
}

TEST(Findings, GiveNoZerosForTheChecksThatNeedTwoSweepsUntilThereAreTwo) {
  ExporterRig rig(finished());
  rig.subnet.counters({kLeaf1, 21}).set(Counter::symbol_errors, 50'000, {});
  const Scrape first = rig.scrape();
  for (const char* check : {"link-errors", "link-flapping", "congestion"}) {
    EXPECT_THAT(first.values("doctor_findings", check), Each(1));
    EXPECT_THAT(first.labels("doctor_skipped_info", check), ElementsAre(HasSubstr("no_second_reading")));
  }
  EXPECT_THAT(first.values("doctor_findings", "link-errors"), ElementsAre(1));
  EXPECT_THAT(first.values("doctor_findings", "link-degraded"), ElementsAre(0, 0, 0));
  EXPECT_THAT(rig.scrape().values("doctor_findings", "congestion"), ElementsAre(0, 0, 0));
}

TEST(Findings, NameABadCableForAFewSweepsAfterItsLastErrors) {
  ExporterRig rig(finished());
  rig.scrape(2);
  rig.subnet.counters({kLeaf1, 21}).add(Counter::rcv_errors, 5000, rig.clock.now());
  const std::string error = R"(check="link-errors",severity="error")";
  EXPECT_THAT(rig.scrape().labels("doctor_fault_info", error),
              ElementsAre(HasSubstr(R"(port="21",name="leaf1",uplink="leaf2"})")));
  EXPECT_THAT(rig.scrape(3).values("doctor_findings", error), ElementsAre(1));
  EXPECT_THAT(rig.scrape().values("doctor_findings", error), ElementsAre(0));
}

TEST(Findings, NoticeThatTheSubnetManagerHangs) {
  ExporterRig rig(finished());
  const std::string error = R"(check="subnet-manager",severity="error")";
  EXPECT_THAT(rig.scrape().values("doctor_findings", error), ElementsAre(0));
  rig.subnet.behaviour(kAdmin).is_manager_hung = true;
  EXPECT_THAT(rig.scrape(kAMinute).values("doctor_findings", error), ElementsAre(1));
  rig.subnet.behaviour(kAdmin).is_manager_hung = false;
  EXPECT_THAT(rig.scrape(kAMinute).values("doctor_findings", error), ElementsAre(0));
}

TEST(Findings, FollowTheSitesRules) {
  const checks::FabricQuestion question{.expected_rate = LinkRate{Width::x4, Speed::ndr},
                                        .rules = {.skip = {checks::Check::link_errors}}};
  const Scrape scrape = ExporterRig(finished(), "none", question).scrape();
  EXPECT_THAT(scrape.labels("doctor_fault_info", "link-degraded"), SizeIs(5));
  EXPECT_THAT(scrape.labels("doctor_skipped_info", "link-errors"), ElementsAre(HasSubstr("not_chosen")));
}

TEST(Exporter, IsAsAtItsStartAfterAnyStormOfFaults) {
  for_seeds(10, [](Dice& dice) {
    ExporterRig rig(finished());
    const Scrape before = rig.scrape();
    const std::vector<Link> links = rig.subnet.truth().links();
    for (int step = 0; step < 12; ++step) {
      const PortRef end = dice.pick(links).a;
      rig.subnet.truth().port(end).peer ? rig.subnet.take_down(end) : rig.subnet.bring_up(end);
      rig.subnet.behaviour(dice.between(kNode1, kLeaf2)).is_silent = dice.chance(40);
      rig.scrape();
    }
    for (const Link link : links) {
      if (!rig.subnet.truth().port(link.a).peer) rig.subnet.bring_up(link.a);
    }
    for (NodeIndex node = kNode1; node <= kLeaf2; ++node) rig.subnet.behaviour(node).is_silent = false;
    const Scrape after = rig.scrape(2 * kAMinute);
    for (const char* name : {"switch_port_link_up", "hca_port_link_up", "switch_uplink_info", "hca_hardware_info",
                             "switch_port_receive_errors_total", "exporter_gaps", "exporter_unread_ports"}) {
      EXPECT_EQ(after.labels(name), before.labels(name)) << name;
      EXPECT_EQ(after.values(name), before.values(name)) << name;
    }
  });
}

}  // namespace
}  // namespace fabric_inspect::test
