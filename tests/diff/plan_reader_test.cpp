#include "diff/plan/plan_reader.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "base/error.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::diff {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

std::vector<std::string> planned(std::string_view text) {
  std::vector<std::string> rows;
  const CablingPlan plan = read_cabling_plan(text, "plan").value_or(CablingPlan{});
  for (const PlannedCable& cable : plan.cables) {
    std::set<std::string> ends;
    for (const PlannedEnd& end : cable.ends) ends.insert(end.name + "/" + std::to_string(end.port.value_or(0)));
    rows.push_back(*ends.begin() + " " + *ends.rbegin());
  }
  return rows;
}

TEST(ReadCablingPlan, ReadsASheetAsPeopleSaveIt) {
  for (const char* text : {
           "from_name,from_port,from_guid,to_name,to_port,to_guid\nn1,1,0x1,sw,7,0x2",
           "sep=;\r\nCabling, hall 2;;;\r\n;;;\r\nFrom Name;From Port;To Name;To Port\r\n\"n1\";1,0;sw;07\r\n;;;\r\n",
           "Source\tDestination\tDest. port\tSource port\nn1\tsw\tP7\tPort 1\n",
           ",Device A,Port A,Device B,Port B,Description\n,n1\u00A0, 1 ,sw,7.0,\"two\nlines\"\n,Total: 1\n",
           "Switch,Port,Host,Port\rsw,#7,n1,1\rSwitch,Port,Host,Port\rsw,8,-,-\r",
           "Host,Switch,Switch Port,HCA port\nn1,sw,7,1\n# spare, for later, not, yet\n",
           "name,port,peer_name,peer_port\nn1,1,sw,7,\n",
           "\uFEFFa,port,b,port\nn1\u200B,1,sw,7\n\uFEFFa,port,b,port\n",
           "a,port,b,port,rack\nn1,1,sw,7,B\xFCro\n",
           "To,Port,From,Port\nsw,7,n1,1\n",
           "Start,Start port,End,End port\n#n0,1,sw,6\nn1,'1,sw,7\nspare,,sw,8\n",
           "rack #,#Fields:StartDevice,StartPort,StartDeviceLocation,EndDevice,EndPort\n,n1,Port 1,,sw,Port 7\n",
           "Source,,,,Destination\nRack,U,Name,HCA/Port,Rack,U,Name,Port\nA,2,n1,1,B,40,sw,7\n",
           "Cable name,A-Node Name,A-Port,Z-Node Name,Z-Port\n# 12,n1,1,sw,7\n",
           "Leaf,Spine,Spine port,Leaf port\nn1,sw,7,1\n",
           "| HCA | Port | IB switch | Port |\n|---|--:|---|--:|\n| n1 | 1 | sw | 7 |\n",
       }) {
    EXPECT_THAT(planned(text), ElementsAre("n1/1 sw/7")) << text;
  }
  EXPECT_FALSE(read_cabling_plan("name,port,rack,label\nn1,1,A,B\n", "plan"));
}

TEST(ReadCablingPlan, JoinsAHostAndItsAdapter) {
  for (const char* text : {
           "Host,HCA,Port,Switch,Port\nn1,mlx5_2,1,sw,7",
           "Switch,Switch port,Adapter,Server,Adapter port\nsw,7,mlx5_2,n1,1",
           "To,To port,From,From NIC,From port\nsw,7,n1,mlx5_2,1",
           "Host,Port,Switch,Port\nn1,mlx5_2/P1,sw,7",
           "Host,Port,Switch,Port\nn1 mlx5_2,mlx5_2:1,sw,7",
       }) {
    EXPECT_THAT(planned(text), ElementsAre("n1 mlx5_2/1 sw/7")) << text;
  }
}

TEST(ReadCablingPlan, NeedsNoColumnForTheHostsPorts) {
  EXPECT_THAT(planned("Node,Switch,Port\nn1,sw,7"), ElementsAre("n1/0 sw/7"));
  EXPECT_THAT(planned("Switch,Port,Host,HCA\nsw,7,n1,mlx5_2"), ElementsAre("n1 mlx5_2/0 sw/7"));
  EXPECT_FALSE(read_cabling_plan("Host,Port,Switch\nn1,7,sw", "plan"));
}

TEST(ReadCablingPlan, FollowsEachTableOfASheetByItsOwnHeadings) {
  EXPECT_THAT(planned("Hosts\nHost,Switch,Port\nn1,sw,7\n\nUplinks\nLabel,Leaf,Port,Spine,Port\nU1,sw,8,top,2"),
              ElementsAre("n1/0 sw/7", "sw/8 top/2"));
}

TEST(ReadCablingPlan, SaysWhichHeadingsItFoundWhereOneIsLacking) {
  EXPECT_THAT(test::message_of<InputError>([] { refuse_near_plan("Hall 2\nFrom;Port;To;Socket\n", "plan"); }),
              HasSubstr("line 2: a cabling plan needs the headings of 2 names and 2 ports, and these are 2 names "
                        "(From, To) and 1 port (Port)"));
  EXPECT_NO_THROW(refuse_near_plan("date,price,name\nnode1,1,leaf2,2\n", "plan"));
}

TEST(ReadCablingPlan, CountsOnlyFilledColumnsAgainstTheLimit) {
  const std::string text = "a,port,b,port\nn1,1,sw,7" + std::string(16384, ',');
  EXPECT_THAT(planned(text), ElementsAre("n1/1 sw/7"));
  EXPECT_EQ(test::message_of<InputError>([&] { planned(text + "x"); }),
            "plan, line 2: past the limit of 1,024 columns");
}

TEST(ReadCablingPlan, KeepsOtherColumnsAndTheLine) {
  const CablingPlan plan =
      *read_cabling_plan("title\n\nRack,a,port a,b,port b,Label\nr,x,1,,\n\"A\n3\",x,1,y,2,19\" 5m,,redo\n", "plan");
  EXPECT_THAT(plan.headings, ElementsAre("Rack", "Label", "column 8"));
  EXPECT_THAT(plan.skipped_lines, ElementsAre(4));
  EXPECT_THAT(plan.cables.at(0).notes, ElementsAre(FieldsAre(0, "A 3"), FieldsAre(1, "19\" 5m"), FieldsAre(2, "redo")));
  EXPECT_EQ(plan.cables.at(0).line, 5U);
}

TEST(ReadCablingPlan, KnowsRatesByTheirTradeNames) {
  for (const auto& [text, gigabits] : std::map<std::string, double>{{"4xHDR", 200},
                                                                    {"4X hdr", 200},
                                                                    {"HDR100", 100},
                                                                    {"NDR-200", 200},
                                                                    {"200 Gb/s", 200},
                                                                    {"400G", 400},
                                                                    {"40", 32},
                                                                    {"FDR10", 40},
                                                                    {"FDR10 40G", 40},
                                                                    {"100G EDR", 100},
                                                                    {"100 Gb/sec (2X HDR)", 100},
                                                                    {"4\u00D7NDR", 400},
                                                                    {"4X 53.125 Gbps", 200},
                                                                    {"4X 106.25 Gbps", 400},
                                                                    {"4x 25G", 100},
                                                                    {"4X NDR 100 Gbps", 400},
                                                                    {"4X 400 Gbps", 400},
                                                                    {"100G (4x)", 100},
                                                                    {"IB NDR", 400}}) {
    const CablingPlan plan = *read_cabling_plan("a,port,b,port,Cable speed\nx,1,y,1," + text, "plan");
    EXPECT_EQ(plan.cables.at(0).rate->least_bytes_per_second, gigabits * 1e9 / 8) << text;
  }
}

TEST(ReadCablingPlan, TakesAUnitForTheHeadingOfRates) {
  for (const std::string heading : {"Gbps", "Gb/s", "Gbit/s", "Link (Gbps)", "Speed in Gb/s"}) {
    const CablingPlan plan = *read_cabling_plan("a,port,b,port," + heading + "\nx,1,y,1,400", "plan");
    ASSERT_TRUE(plan.cables.at(0).rate) << heading;
    EXPECT_EQ(plan.cables[0].rate->least_bytes_per_second, 50e9);
  }
}

TEST(ReadCablingPlan, NamesTheLineThatIsAmbiguous) {
  for (const auto& [row, message] :
       std::map<std::string, std::string>{{"x,1,y,1-2", "line 2: '1-2' under 'to port' is not a port number"},
                                          {"x,1.5,y,1", "line 2: '1.5' under 'from port' is not a port number"},
                                          {"x\xA0y,1,z,2", "line 2: 'x\\xa0y' is not text in UTF-8"},
                                          {"x,1,,2", "line 2: 'to' is empty"},
                                          {"x,1,y,01-Feb", "line 2: '01-Feb' under 'to port' is not a port number"},
                                          {"x,1,y,1,EDR 200G", "line 2: 'EDR 200G' is not a link rate"},
                                          {"x,1,y,1,4X 100 Gbps", "line 2: '4X 100 Gbps' can mean 4xEDR or 4xNDR"},
                                          {"x,1,y,1,fast", "line 2: 'fast' is not a link rate"},
                                          {"x,1,y,1\n\"x,2,y,2\nx,3,y,3", "line 3: a quote is never closed"},
                                          {"", "but no cable"}}) {
    const std::string text = "from,from port,to,to port,rate\n" + row;
    EXPECT_THAT(test::message_of<InputError>([&] { read_cabling_plan(text, "plan"); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace fabric_inspect::diff
