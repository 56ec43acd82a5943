#include <gmock/gmock.h>

#include <array>

#include "checks/fabric/doctor_case.hpp"
#include "saved/saved_text.hpp"
#include "saved/small_run.hpp"
#include "saved/tables/saved_tables.hpp"

namespace fabric_inspect::saved {

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view kIbroute = R"(Unicast lids [0x0-0x46] of switch Lid 10 guid 0x00000000000000a1 (leaf):
  Lid  Out   Destination
       Port     Info
0x0001 001 : (Channel Adapter portguid 0x00000000000000c1: 'n1 mlx5_0')
0x000a 000 : (Switch portguid 0x00000000000000a1: 'leaf')
0x000b 004 : (Switch portguid 0x00000000000000a2: 'spine')
0x0046 010 : (Channel Adapter portguid 0x00000000000000c2: 'n2 mlx5_0')
4 valid lids dumped
)";

/// The second host has LID 70, in a block of its own.
Fabric with_tables(std::string_view tables) {
  const test::Scratch scratch;
  return source::read_saved_case(scratch.write("db", replaced(kDatabase, "e700,2,0,", "e700,70,0,")),
                                 scratch.write("tables", tables))
      .fabric;
}

/// The leaf's exits for LIDs 1, 11 and 70.
std::string exits_of(const Fabric& fabric) {
  std::string text;
  for (const Lid lid : {Lid{1}, Lid{11}, Lid{70}}) {
    const std::optional<PortNumber> exit = fabric.nodes[kLeaf].routes->exit_for(lid);
    text += (text.empty() ? "" : " ") + (!exit                               ? "unread"
                                         : exit == ForwardingTable::kNoRoute ? "none"
                                                                             : std::to_string(*exit));
  }
  return text;
}

TEST(SavedTables, AreTheSameFromEachWriter) {
  for (const std::string& text :
       {std::string(kIbroute), replaced(replaced(kIbroute, " ", "\u00A0"), "\n", "\r\n> "),
        replaced(kIbroute, "Lid 10", "DR path slid 0; dlid 0; 0,1"),
        replaced(kIbroute, "4 valid lids dumped", "ibroute: iberror: failed: dump tables"),
        std::string(kIbroute) +
            "Multicast mlids [0xc000-0xc3ff] of switch Lid 10 guid 0xa1 (leaf):\n0xc000 x\n1 valid mlids dumped\n",
        std::string(kIbroute).append(kIbroute),
        std::string("Unicast lids [0-70] of switch Lid 10 guid 0xa1 ('leaf'):\n0x0001 001 # x\n0x000a 000\n0x000b "
                    "004\n0x0046 010\n70 lids dumped\n"),
        std::string("osm_ucast_mgr_dump_ucast_routes: Switch 0xa1\nLID    : Port : Hops : Optimal\n0x0001 : 001  : 01  "
                    " : yes\n0x0002 : UNREACHABLE\n"
                    "0x000A : 000  : 00   : yes\n0x000B : 004  : 01   : No 1 hop path possible via port 3!\n0x0046 : "
                    "010  : 01   : yes\n")}) {
    const Fabric fabric = with_tables(text);
    EXPECT_EQ(exits_of(fabric), "1 4 10") << text;
    EXPECT_THAT(gaps_of(fabric), IsEmpty()) << text;
    EXPECT_EQ(fabric.nodes[kSpine].routes.missing(), Cause::not_in_file);
  }
}

TEST(SavedTables, HaveNoRouteWhereAWholeTableHasNoEntry) {
  const Fabric fabric = with_tables(replaced(replaced(kIbroute, "0x000b 004", "#"), "4 valid", "3 valid"));
  EXPECT_EQ(exits_of(fabric), "1 none 10");
  EXPECT_THAT(fabric.gaps, IsEmpty());
}

TEST(SavedTables, AreNamedAndLeftUnreadWhereInDoubt) {
  const std::vector<std::array<std::string, 3>> cases{
      {std::string(kIbroute.substr(0, kIbroute.find("0x0046"))), "1 4 unread", "is cut short: it lacks 1 LID"},
      {std::string(kIbroute.substr(0, kIbroute.find("0x0046") + 9)), "1 4 unread", "has a damaged entry on line 7"},
      {replaced(kIbroute, "0x000b 004", "#"), "unread unread 10", "has 3 entries, but closes with a count of 4"},
      {replaced(kIbroute, "4 valid", "0x0046 002\n5 valid"), "1 4 unread", "repeats LID 70"},
      {replaced(kIbroute, "4 valid", "0x0046 010\n5 valid"), "1 4 10", "repeats LID 70"},
      {std::string(kIbroute) + replaced(kIbroute, "0x0046 010", "0x0046 002"), "1 4 unread",
       "two forwarding tables that differ"},
      {replaced(kIbroute, "00c2", "00c9"), "1 4 unread", "of another moment"}};
  for (const auto& [text, exits, flaw] : cases) {
    const Fabric fabric = with_tables(text);
    EXPECT_EQ(exits_of(fabric), exits) << text;
    EXPECT_THAT(gaps_of(fabric), ElementsAre(HasSubstr(flaw)));
    EXPECT_NE(fabric.nodes[kLeaf].routes.missing(), std::nullopt);
  }
}

TEST(SavedTables, AreRefusedWhereNoneIsOfThisFabric) {
  EXPECT_THAT(test::message_of<InputError>([] { with_tables("hello\n"); }), HasSubstr("holds no forwarding table"));
  const std::string other = replaced(kIbroute, "00a1 (", "00a9 (");
  EXPECT_THAT(test::message_of<InputError>([&] { with_tables(other); }), HasSubstr("are of another fabric"));
  EXPECT_THAT(with_tables(other + std::string(kIbroute)).notes,
              ElementsAre(HasSubstr("passed over 1 table of a switch")));
}

}  // namespace

}  // namespace fabric_inspect::saved
