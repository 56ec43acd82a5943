#include "saved/ibdiagnet/database.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "base/text.hpp"
#include "checks/fabric/doctor_case.hpp"
#include "saved/saved_text.hpp"
#include "saved/small_run.hpp"
#include "support/property.hpp"
#include "support/sim_rig.hpp"

namespace fabric_inspect::saved {

namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::string section(std::string_view name, std::string_view lines) {
  return fmt::format("START_{0}\n{1}\nEND_{0}\n", name, lines);
}

Fabric database_with(std::string_view more) { return open_text(std::string(kDatabase).append(more)); }

/// The first host's port, with a row of PM_INFO and one of PM_DELTA.
Port port_counting(std::string_view columns, std::string_view totals, std::string_view rises) {
  const auto rows = [&](std::string_view values) {
    return fmt::format("NodeGUID,PortNumber,{}\n0xb1,1,{}", columns, values);
  };
  return database_with(section("PM_INFO", rows(totals)) + section("PM_DELTA", rows(rises))).port({kFirstHost, 1});
}

TEST(Database, GivesNodesPortsLinksAndManagers) {
  const Fabric fabric = open_text(kDatabase);
  EXPECT_EQ(links_of(fabric), kRunLinks);
  EXPECT_TRUE(fabric.is_complete());
  EXPECT_EQ(fabric.source, Provenance::ibdiagnet);
  EXPECT_EQ(to_rfc3339(fabric.taken_at.value()), "2026-02-20T09:15:02Z");
  EXPECT_EQ(fabric.port({kLeaf, 3}).link, LinkEnd{.state = PortState::down});
  EXPECT_EQ(fabric.port({kLeaf, 3}).address->lid, Lid{10});
  EXPECT_EQ(fabric.port({kFirstHost, 1}).address->port_guid, Guid{0xc1});
  EXPECT_EQ(fabric.port({kFirstHost, 1}).link->mtu, 4096);
  EXPECT_THAT(fabric.port({kFirstHost, 1}).link->speeds_enabled.list(),
              ElementsAre(Speed::sdr, Speed::fdr, Speed::edr, Speed::hdr, Speed::ndr));
  EXPECT_THAT(fabric.managers.value(), ElementsAre(SubnetManager{{kFirstHost, 1}, ManagerState::master, 15, 77}));
  const Gauges& fec = *fabric.port({kLeaf, 1}).gauges[ReadingKind::fec];
  EXPECT_EQ(fec.text(Gauge::fec_mode), "RS(271,257)");
  EXPECT_EQ(fec.number(Gauge::fec_retransmission), 1);
}

TEST(Database, DoesNotTakeASpeedThatIsNewerThanItselfForQdr) {
  EXPECT_EQ(open_text(replaced(kDatabase, ",2052,", ",0x2000004,")).port({kLeaf, 1}).link->speed, std::nullopt);
  EXPECT_EQ(open_text(replaced(kDatabase, ",2052,", ",0x1000004,")).port({kLeaf, 1}).link->speed, Speed::xdr);
  EXPECT_EQ(open_text(replaced(kDatabase, ",2052,", ",0x10004,")).port({kLeaf, 1}).link->speed, Speed::fdr10);
}

TEST(Database, IsTheSameInAnyOrderOfSectionsAndColumns) {
  const std::string whole = std::string(kDatabase) +
                            section("PM_INFO", "NodeGUID,PortNumber,PortRcvErrorsExt\n0xb1,1,9") +
                            section("PM_DELTA", "NodeGUID,PortNumber,PortRcvErrorsExt\n0xb1,1,2") +
                            section("PM_PORT_SAMPLES_CONTROL", "NodeGUID,PortNumber,Tick\n0xb1,1,0x07");
  const std::string expected = test::snapshot_of(open_text(whole));
  test::for_seeds(30, [&](test::Dice& dice) {
    std::vector<std::string> sections{section("FUTURE", "NodeGuid,Anything\n0xdead,\"")};
    std::size_t turn = 0;
    bool is_heading = false;
    for (const std::string_view line : split(whole, "\n")) {
      if (line.starts_with("START_")) sections.emplace_back();
      if (line.starts_with("START_")) turn = dice.between(0, 20);
      const std::vector<std::string_view> cells = split(line, ",");
      std::vector<std::string> turned(cells.begin(), cells.end());
      if (cells.size() > 1) turned.emplace_back(is_heading ? "Unheard Of" : "N/A");
      std::ranges::rotate(turned, turned.begin() + static_cast<std::ptrdiff_t>(turn % turned.size()));
      sections.back() += (is_heading ? lower_case(join(turned, ", ")) : join(turned, " ,")) + "\r\n";
      is_heading = line.starts_with("START_");
    }
    for (std::string& each : sections) std::swap(each, dice.pick(sections));
    EXPECT_EQ(test::snapshot_of(open_text(join(sections, "\n"))), expected);
  });
}

TEST(Database, KeepsAnyDescriptionAsText) {
  for (const std::string description : {"a, \"b\",c", "\",", "START_LINKS", "N/A", "x\x1b"}) {
    const Fabric fabric = open_text(replaced(kDatabase, "n1 mlx5_0", description));
    EXPECT_EQ(fabric.nodes[kFirstHost].description, printable(description));
    EXPECT_THAT(fabric.gaps, IsEmpty()) << description;
  }
}

TEST(Database, KeepsTheLinksOfARecordWithADamagedField) {
  const Fabric fabric = open_text(replaced(kDatabase, "e700,1,0,", "e700,,0,"));
  EXPECT_EQ(links_of(fabric), kRunLinks);
  EXPECT_THAT(gaps_of(fabric), ElementsAre("line 22 of section PORTS is damaged"));
  // With an LMC, the port would be said to have no LID.
  EXPECT_EQ(fabric.port({kFirstHost, 1}).address, (Address{.port_guid = Guid{0xc1}}));
}

TEST(Database, LetsNoKeySlipIntoAnotherColumn) {
  for (const std::string_view shifted : {"0xb1,0x5ec2e7005ec2e700,1,0,", "0xb1,0xc1,1,1,0x5ec2e7005ec2e700,1,0,"}) {
    const Fabric fabric = open_text(replaced(kDatabase, "0xb1,0xc1,1,0x5ec2e7005ec2e700,1,0,", shifted));
    EXPECT_EQ(links_of(fabric), kRunLinks);
    EXPECT_THAT(test::snapshot_of(fabric), Not(HasSubstr("5ec2e7")));
  }
}

TEST(Database, IsPartialOrRefusedWhereverItIsCutWithinASection) {
  for (std::size_t size = kDatabase.find("\"leaf\""); size < kDatabase.size() - 1; size += 3) {
    const std::string_view text = kDatabase.substr(0, size);
    if (text.rfind("\nEND_") > text.rfind("\nSTART_")) continue;
    EXPECT_TRUE(!refusal_of(text).empty() || !open_text(text).is_complete()) << text;
  }
  const Fabric fabric = open_text(kDatabase.substr(0, kDatabase.find("0xa2,2,0xa1,4")));
  EXPECT_THAT(gaps_of(fabric), Contains("the file is cut short, within section LINKS"));
  EXPECT_THAT(gaps_of(fabric), Contains(HasSubstr("leaf port 4: the link is up, but the file lacks its far end")));
  EXPECT_EQ(open_text(kDatabase.substr(0, kDatabase.rfind("0xb1"))).managers, std::nullopt);
}

TEST(Database, RefusesTwoRunsAndNamesWhatToGiveWithoutLinks) {
  EXPECT_THAT(refusal_of(std::string(kDatabase).append(kDatabase)),
              HasSubstr("holds a second section RUN_INFO, from line 37 on"));
  EXPECT_THAT(refusal_of(replaced(kDatabase, "_LINKS", "_OTHER")), HasSubstr("give the whole folder"));
}

TEST(Database, KnowsAnAggregationNodeByItsSpecialPort) {
  const std::string heading = "NodeGuid,PortNum,IsSpecialPort,SpecialPortType\n";
  const Fabric fabric = database_with(section("EXTENDED_PORT_INFO", heading + "0xb1,1,0,N/A\n0xa1,1") +
                                      section("EXTENDED_PORT_INFO", heading + "0xb2,1,1,1"));
  EXPECT_EQ(fabric.nodes[kFirstHost].kind, NodeKind::adapter);
  EXPECT_EQ(fabric.nodes[kSecondHost].kind, NodeKind::aggregation);
  EXPECT_THAT(fabric.gaps, IsEmpty());
}

TEST(DatabaseCounters, GoBackByTheDeltaAndThePause) {
  const Port port = port_counting("PortXmitData,PortXmitDataExtended", "4294967295,0x1000", "0,96");
  EXPECT_EQ(port.counters->values[Counter::tx_data], 4096U);
  EXPECT_EQ(exact_rise(port.extras->earlier_counters->values, port.counters->values, Counter::tx_data), 96U);
  EXPECT_EQ(port.counters->read_at - port.extras->earlier_counters->read_at, std::chrono::seconds(10));
}

TEST(DatabaseCounters, TakeTheLargerOfShortAndLong) {
  const auto errors = [](std::string_view totals, std::string_view rises) {
    const Port port = port_counting("PortRcvErrors,PortRcvErrorsExt,VL15Dropped", std::string(totals) + ",0",
                                    std::string(rises) + ",0");
    const CounterValues& values = port.counters->values;
    const auto rise = rise_of(port.extras->earlier_counters->values, values, Counter::rcv_errors);
    return describe_count(values[Counter::rcv_errors].value(), values.is_saturated(Counter::rcv_errors)) +
           (rise ? fmt::format(" +{}", rise->at_least) : "");
  };
  EXPECT_EQ(errors("4000,0", "5,0"), "4,000 +5");
  EXPECT_EQ(errors("65535,900000", "0,25"), "900,000 +25");
  EXPECT_EQ(errors("65535,18446744073709551599", "0,3"), "65,535 (stuck at its maximum) +0");
  EXPECT_EQ(errors("7,-1", "1,0xfffffffffffffffe"), "7 +1");
  EXPECT_EQ(errors("65535,900000", "0,N/A"), "900,000");
  EXPECT_EQ(errors("2,2", "30,30"), "32 +30");
}

TEST(DatabaseCounters, AreMissingWhereACabledPortHasNoRow) {
  const Fabric fabric = database_with(section("PM_INFO", "NodeGUID,PortNumber,PortRcvErrors\n0xb1,1,0\n0xb2,1,N/A"));
  EXPECT_TRUE(fabric.port({kFirstHost, 1}).counters);
  EXPECT_FALSE(fabric.port({kFirstHost, 1}).extras->earlier_counters.was_asked());
  EXPECT_EQ(fabric.port({kSecondHost, 1}).counters.missing(), Cause::not_in_file);
  EXPECT_FALSE(fabric.port({kLeaf, 3}).counters.was_asked());
}

TEST(DatabaseDevices, GiveFirmwareFromEitherSection) {
  const std::string version = "NodeGUID,FWInfo_Extended_Major,FWInfo_Extended_Minor,FWInfo_Extended_SubMinor";
  const Fabric fabric = database_with(
      section("NODES_INFO", version + ",FWInfo_PSID,FWInfo_Year,FWInfo_Month,FWInfo_Day,HWInfo_UpTime\n0xb1,0x1c,0x29,"
                                      "0x3e8,MT_0000000838,0x2024,0x11,0x17,0x10") +
      section("GENERAL_INFO_SMP", version + "\n0xb1,0x1c,0x29,0x3e8\n0xb2,0x1c,0x28,0x3e8"));
  EXPECT_EQ(*fabric.nodes[kFirstHost].firmware, (Firmware{{28, 41, 1000}, "MT_0000000838", "2024-11-17", 16}));
  EXPECT_EQ(*fabric.nodes[kSecondHost].firmware, (Firmware{{28, 40, 1000}}));
  EXPECT_EQ(fabric.nodes[kLeaf].firmware.missing(), Cause::not_in_file);
}

TEST(DatabaseDevices, GivePartitionsInTableOrderOrNotAtAll) {
  const std::string keys =
      "NodeGUID,PortGUID,LocalPortNum,BlockNum,Index,PKey,Membership\n0xb1,0xc1,1,1,0,0x0002,1\n0xb1,0xc1,1,0,0,0x7fff,"
      "0";
  EXPECT_THAT(*database_with(section("PKEY", keys)).port({kFirstHost, 1}).extras->partitions,
              ElementsAre(PartitionKey{0x7fff}, PartitionKey{0x8002}));
  EXPECT_FALSE(
      database_with(section("PKEY", keys + "\n0xb1,0xc1,1,0")).port({kFirstHost, 1}).extras->partitions.was_asked());
}

TEST(DatabasePhysical, GivesModulesErrorRatesAndSensors) {
  const Fabric fabric = database_with(
      section("CABLE_INFO",
              "NodeGuid,PortNum,Vendor,PN,SN,TypeDesc,LengthDesc,Temperature,RX1Power\n0xb1,1,\"Acme "
              "\",\"P1\",\"S1\",\"850 nm VCSEL\",\"5 m\",\"42C\",0.5") +
      section("PHY_DB16", "NodeGuid,PortNum,field12,field13,field14,field15,field16,field17\n0xb1,1,4,9,2,14,15,255") +
      section("TEMP_SENSING", "NodeGUID,CurrentTemperature\n0xa1,61\n0xa2,N/A") +
      section("FANS_SPEED", "NodeGuid,SensorIndex,FanSpeed\n0xa1,1,9000\n0xa1,2,8100") +
      section("POWER_SUPPLIES",
              "NodeGuid,PSUIndex,IsPresent,DCState,AlertState\n0xa1,0,Yes,OK,N/A\n0xa1,1,Yes,Error,N/"
              "A\n0xa1,2,No,Error,N/A"));
  const GaugeReadings& port = fabric.port({kFirstHost, 1}).gauges;
  EXPECT_EQ(port[ReadingKind::module]->text(Gauge::module_vendor), "Acme");
  EXPECT_EQ(port[ReadingKind::module]->text(Gauge::module_kind), "active cable");
  EXPECT_EQ(port[ReadingKind::module]->describe(Gauge::rx_power), "-3.01 - - -");
  EXPECT_EQ(port[ReadingKind::physical]->number(Gauge::raw_ber), 4e-9);
  EXPECT_EQ(port[ReadingKind::physical]->number(Gauge::symbol_ber), 0);
  const Gauges& sensors = *fabric.nodes[kLeaf].gauges[ReadingKind::sensors];
  EXPECT_EQ(sensors.number(Gauge::chip_temperature), 61);
  EXPECT_THAT(sensors.numbers(Gauge::fan_rpm), ElementsAre(9000, 8100));
  EXPECT_THAT(sensors.texts(Gauge::supply_status), ElementsAre("OK", "ERROR", "absent"));
  EXPECT_TRUE(fabric.nodes[kSpine].gauges.empty());
}

}  // namespace

}  // namespace fabric_inspect::saved
