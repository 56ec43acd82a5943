#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "saved/saved_folder.hpp"
#include "saved/saved_text.hpp"
#include "saved/small_run.hpp"

namespace fabric_inspect::saved {

namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string cable_record(std::string_view place, std::string_view fields) {
  return fmt::format("-----\n{} Port Name=x\n-----\nVendor: Acme\nSN: S1\n{}\n\n", place, fields);
}

Gauges module_with(std::string_view fields, std::string_view place = "Port=1 Lid=0x0001 GUID=0xc1",
                   PortRef at = {kFirstHost, 1}) {
  const Fabric fabric = open_folder({{"a", std::string(kDatabase)}, {"b", run_file(cable_record(place, fields))}});
  return fabric.port(at).gauges[ReadingKind::module].value_or({});
}

constexpr std::string_view kErrorRates =
    "Ty : # : #IB : GUID : LID : Sta : Conn LID (#) : FEC mode : RTR : Raw BER : Effective BER : Symbol BER : Symbol "
    "Err : Effective Err : Node Desc\n"
    "SW : 1/1/1 : 1 : 0xa1 : 10 (0xa ) : ACT : 1 (1) : RS_FEC_544_514 : NO-RTR : 5.000000e-08 : 1.500000e-254 : "
    "1.500000e-254 : 0 : 3 : \"MF0;a:b/U1\"\n"
    "CA : 1 : 1 : 0xb1 : 1 (0x1 ) : ACT : 10 (1/1/1) : RS_FEC_544_514 : NO-RTR : : : : : : \"n1 mlx5_0\"\n";

TEST(FormsOfARun, GiveTheSameLinks) {
  for (const std::string_view form : {kDatabase, kNetDump, kLabelledDump, std::string_view(kSubnetList)}) {
    for (const std::string_view end : {"\n", "\r\n", "\r"}) {
      const Fabric fabric = open_text("\xEF\xBB\xBF" + replaced(run_file(form), "\n", end));
      EXPECT_EQ(links_of(fabric), kRunLinks) << form;
      EXPECT_THAT(gaps_of(fabric), IsEmpty()) << form;
      EXPECT_EQ(to_rfc3339(fabric.taken_at.value()), "2026-02-20T09:15:02Z");
    }
  }
}

TEST(FormsOfARun, KeepTheirLinksWithAnEmptyLid) {
  for (const std::string& text :
       {replaced(kNetDump, ": 1 : \"n1", ":   : \"n1"), replaced(kNetDump, "LID 10", "LID"),
        replaced(kLabelledDump, "lid 1 ", "lid  "), replaced(kLabelledDump, "lid 10 ", "lid "),
        replaced(kSubnetList, "LID:0001", "LID:")}) {
    const Fabric fabric = open_text(text);
    EXPECT_EQ(links_of(fabric), kRunLinks) << text;
    EXPECT_THAT(gaps_of(fabric), Contains(HasSubstr("damaged"))) << text;
    EXPECT_FALSE(fabric.nodes[kLeaf].lid() && fabric.nodes[kFirstHost].lid()) << text;
  }
}

TEST(LabelledDump, DoesNotTakeALabelForAGuid) {
  const Fabric fabric = open_text(kLabelledDump);
  EXPECT_EQ(fabric.port({kLeaf, 1}).extras->label, "1/1/1");
  EXPECT_EQ(fabric.port({kLeaf, 4}).extras->label, "4");
  EXPECT_EQ(fabric.port({kLeaf, 4}).address->port_guid, Guid{0xa1});
  EXPECT_EQ(fabric.port({kFirstHost, 1}).extras->label, "B24D0F0/0/0/1");
  EXPECT_EQ(fabric.port({kSecondHost, 1}).address->port_guid, Guid{0xc2});
  const Port plain =
      open_text(replaced(replaced(kLabelledDump, "(1)(c2)", "(c2)"), "(c2)", "(65)")).port({kSecondHost, 1});
  EXPECT_EQ(plain.address->port_guid, Guid{0x65});
  EXPECT_EQ(plain.extras->label, "");
}

TEST(NetDump, LeavesOpenWhatItCannotFollow) {
  const Fabric cut = open_text(kNetDump.substr(0, kNetDump.find("\"spine\", M")));
  EXPECT_EQ(cut.nodes.size(), 3U);
  EXPECT_THAT(gaps_of(cut), ElementsAre(HasSubstr("leaf port 4 (1/2/2): the link is up")));
  EXPECT_THAT(gaps_of(open_text(replaced(kNetDump, "0xb2 : 1 : 2 : \"n2 mlx5_0\"", ":::"))),
              ElementsAre(HasSubstr("leaf port 2 (1/1/2): the link is up")));
  EXPECT_EQ(open_text(replaced(kNetDump, "n2 mlx5_0", "a:b\" : c")).nodes[kSecondHost].description, "a:b\" : c");
}

TEST(SubnetList, GivesStatesModelsAndTheMaster) {
  const Fabric fabric = open_text(replaced(kSubnetList, "n2 mlx5_0", "n2 {x} }"));
  EXPECT_EQ(fabric.nodes[kLeaf].model(), "Quantum-2");
  EXPECT_EQ(fabric.nodes[kLeaf].lid(), Lid{10});
  EXPECT_EQ(fabric.nodes[kSecondHost].device_id, std::nullopt);
  EXPECT_EQ(fabric.nodes[kSecondHost].description, "n2 {x} }");
  EXPECT_EQ(fabric.port({kLeaf, 2}).link->state, PortState::init);
  EXPECT_EQ(fabric.port({kLeaf, 3}).link->state, PortState::down);
  EXPECT_THAT(fabric.masters(), ElementsAre(SubnetManager{{kFirstHost, 1}, ManagerState::master}));
}

TEST(SubnetList, IsPartialWhereItIsCut) {
  const std::string twice =
      kSubnetList +
      "{ SW Ports:02 SystemGUID:a2 NodeGUID:a2 PortGUID:a2 VenID:0 DevID:0 Rev:0 {spine} LID:000B PN:02 } " +
      kLeafInList + "PN:04 } PHY=4x LOG=ACT SPD=100\n";
  EXPECT_THAT(gaps_of(open_text(twice)), ElementsAre(HasSubstr("has 2 links from one end only")));
  EXPECT_EQ(open_text(twice.substr(0, twice.size() - 2)).port({kSpine, 2}).link->speed, std::nullopt);
  const Fabric cut = open_text(kSubnetList.substr(0, kSubnetList.size() - 60));
  EXPECT_THAT(gaps_of(cut), ElementsAre("line 3 of the subnet list is damaged"));
  EXPECT_TRUE(cut.port({kLeaf, 4}).is_unexplored());
}

TEST(CableRecords, ReadPowerAsVersion210WritesIt) {
  const Gauges module = module_with(
      "Type: 850 nm VCSEL\nLength: NA\nTemperature: 58C\nRX1 Power: 1.585 mW, 2.000 dBm\nRX2 Power: inf mW, 65496.000 "
      "dBm\n"
      "RX3 Power: -999.999 mW, 0.000 dBm\nRX4 Power: 0.000 mW, -999.999 dBm\nTX1 Power: -999.999 mW, 0.000 dBm\n"
      "Supply Voltage Reporting: 3300000uV\nRXPowerHighThresh: 4\nRXPowerLowThresh: 65530\nTXPowerHighThresh: "
      "2000\nTXPowerLowThresh: 100");
  EXPECT_EQ(module.text(Gauge::module_kind), "optical transceiver");
  EXPECT_EQ(module.number(Gauge::module_temperature), 58);
  EXPECT_EQ(module.number(Gauge::module_voltage), 3.3);
  EXPECT_EQ(module.describe(Gauge::rx_power), "2 -40 - -");
  EXPECT_THAT(module.numbers(Gauge::tx_power), IsEmpty());
  EXPECT_EQ(module.number(Gauge::rx_power_low_alarm), -6);
  EXPECT_EQ(module.number(Gauge::tx_power_low_alarm), -10);
}

TEST(CableRecords, GiveCopperNoReadingsAndALinkOnlyItsLanes) {
  const Gauges copper =
      module_with("Type: Copper cable- unequalized\nLength: 2 m\nTemperature: 0C\nRX1 Power: inf mW, 65496.000 dBm");
  EXPECT_EQ(copper.number(Gauge::module_length), 2);
  EXPECT_EQ(copper.number(Gauge::module_temperature), std::nullopt);
  EXPECT_THAT(copper.numbers(Gauge::rx_power), IsEmpty());
  const std::string lanes = "RX1 Power: 1 mW, 0.5 dBm\nRX2 Power: 1 mW, -1.5 dBm\nRX3 Power: inf mW, 65496.000 dBm";
  EXPECT_EQ(module_with(lanes, "Port=2 Lid=0x000a GUID=0xa1", {kLeaf, 2}).describe(Gauge::rx_power), "0.5 -1.5");
}

TEST(SavedFolder, JoinsTheFilesOfOneRun) {
  const Fabric fabric = open_folder(
      {{"a", run_file(kNetDump)}, {"b", std::string(kDatabase)}, {"c", run_file(kErrorRates)}, {"d", "notes"}});
  EXPECT_EQ(fabric.port({kLeaf, 3}).link->physical_state, PhysicalState::disabled);
  EXPECT_EQ(fabric.port({kSpine, 1}).extras->label, "1/1/1");
  EXPECT_EQ(fabric.port({kLeaf, 1}).gauges[ReadingKind::physical]->number(Gauge::raw_ber), 5e-8);
  EXPECT_EQ(fabric.port({kLeaf, 1}).gauges[ReadingKind::physical]->number(Gauge::effective_ber), 0);
  EXPECT_FALSE(fabric.port({kFirstHost, 1}).gauges[ReadingKind::physical].was_asked());
  EXPECT_THAT(fabric.notes, IsEmpty());
  EXPECT_TRUE(fabric.is_complete());
}

TEST(SavedFolder, TakesOnlyCableRecordsFromAnotherRun) {
  const Fabric fabric =
      open_folder({{"db", std::string(kDatabase)},
                   {"net", run_file(kNetDump, kOlderRunTime)},
                   {"ext", run_file(kErrorRates, kOlderRunTime)},
                   {"fdbs", run_file("dump_ucast_routes: Switch 0xa1\n0x0001 : 001 : 00 : yes\n", kOlderRunTime)},
                   {"cables", run_file(cable_record("Port=1 Lid=0x000a GUID=0xa1", ""), kOlderRunTime)}});
  EXPECT_EQ(fabric.port({kLeaf, 3}).link->physical_state, std::nullopt);
  EXPECT_FALSE(fabric.port({kLeaf, 1}).gauges[ReadingKind::physical].was_asked());
  EXPECT_FALSE(fabric.nodes[kLeaf].routes.was_asked());
  EXPECT_EQ(to_rfc3339(fabric.port({kLeaf, 1}).gauges[ReadingKind::module]->read_at), "2026-02-04T16:40:11Z");
  EXPECT_THAT(fabric.notes,
              ElementsAre("passed over net, which is of another run, at 2026-02-04T16:40:11Z, 15d 16h earlier",
                          HasSubstr("passed over ext"), HasSubstr("the cable records in cables are of another run"),
                          HasSubstr("passed over the forwarding tables in fdbs")));
}

TEST(SavedFolder, TakesTheLinksFromAnotherFileWhereTheDatabaseLacksThem) {
  const std::string without = replaced(replaced(kDatabase, "_LINKS", "_X"), "_NODES", "_Y");
  const Fabric fabric = open_folder({{"db", without}, {"dump", run_file(kLabelledDump)}});
  EXPECT_EQ(links_of(fabric), kRunLinks);
  EXPECT_EQ(fabric.port({kFirstHost, 1}).link->state, PortState::active);
  EXPECT_EQ(fabric.masters().size(), 1U);
  EXPECT_TRUE(fabric.is_complete());
  EXPECT_THROW(open_folder({{"db", without}, {"dump", run_file(kLabelledDump, kOlderRunTime)}}), InputError);
}

TEST(SavedFolder, ChoosesTheRunNearestTheTopAndThenTheLatest) {
  const std::string now(kDatabase), older = replaced(kDatabase, kRunTime, kOlderRunTime);
  const auto day = [](const NamedTexts& files) { return to_rfc3339(open_folder(files).taken_at.value()).substr(5, 5); };
  EXPECT_EQ(day({{"db", older}, {"sub/db", now}}), "02-04");
  EXPECT_EQ(day({{"a/db", older}, {"b/db", now}, {"c/db", older}}), "02-20");
  EXPECT_EQ(day({{"db", older}, {"db.1", now}}), "02-20");
  EXPECT_EQ(day({{"undated dump", std::string(kLabelledDump)}, {"sub/db", now}}), "02-20");
  const Fabric fabric = open_folder({{"db", now}, {"sub/db", older}, {"sub/net", run_file(kNetDump)}});
  EXPECT_EQ(fabric.port({kLeaf, 3}).link->physical_state, std::nullopt);
  EXPECT_THAT(fabric.notes, ElementsAre("this is the run in ./; passed over the one in sub/"));
}

TEST(SavedFolder, IsRefusedWhereNothingTellsWhichFabricIsMeant) {
  const std::string dump(kLabelledDump);
  const auto refusal = [](const NamedTexts& files) {
    return test::message_of<InputError>([&] { open_folder(files); });
  };
  EXPECT_THAT(refusal({{"a", dump}, {"b", replaced(dump, "00b2", "00b3")}}), HasSubstr("are different fabrics"));
  EXPECT_THAT(refusal({{"a/x", dump}, {"b/x", dump}}), HasSubstr("both a/ and b/ hold a fabric"));
  EXPECT_THAT(refusal({{"a", "notes"}}), HasSubstr("holds no topology"));
  EXPECT_THAT(refusal({{"db", std::string(kDatabase).append(kDatabase)}, {"dump", run_file(dump)}}),
              HasSubstr("second section"));
}

TEST(KnownFiles, AreNamedWithWhatToGiveInstead) {
  const std::vector<std::array<std::string, 3>> cases{
      {run_file("-----\nPort=1 Lid=0x0018 GUID=0xa1 Device=54002 Port Name=x\n-----\nlink_down_counter=0x0\n"),
       "ibdiagnet's .pm", "ibdiagnet2.db_csv"},
      {"Running version: \"IBDIAGNET 2.10\"\n-I- Discovering ... 3 nodes\n", "ibdiagnet's .log", "ibdiagnet2.db_csv"},
      {run_file("Node Name=x\nGUID=0xa1\nFWInfo_PSID=MT_1\n"), "ibdiagnet's .nodes_info", "ibdiagnet2.db_csv"},
      {run_file("SM - master\n"), "one of ibdiagnet's", "ibdiagnet2.db_csv"},
      {run_file(cable_record("Port=1 Lid=0x1 GUID=0xa1", "")), "ibdiagnet's .cables", "the whole folder"},
      {run_file(kErrorRates), "ibdiagnet's .net_dump_ext", "the whole folder"},
      {"timestamp,source_id,tag,node_guid,port_guid,port_num,PortXmitDataExtended\n1,a,,a1,a1,1,5\n", "UFM's telemetry",
       "ibwalk --json"},
      {"dump_ucast_routes: Switch 0xa1\n", "forwarding tables", "--tables"},
      {"Switch: 0xa1 leaf:\n 10 1[ ] ==( 4X 106.25 Gbps Active/ LinkUp)==> 1 1[ ] \"n1\" ( )\n", "iblinkinfo",
       "ibnetdiscover"}};
  for (const auto& [text, what, instead] : cases)
    EXPECT_THAT(refusal_of(text), ::testing::AllOf(HasSubstr(what), HasSubstr(instead)));
}

}  // namespace

}  // namespace fabric_inspect::saved
