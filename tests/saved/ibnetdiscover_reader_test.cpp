#include <gmock/gmock.h>

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "saved/ibnetdiscover/ibnetdiscover.hpp"
#include "saved/saved_text.hpp"
#include "support/fabric_builder.hpp"
#include "support/property.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::saved {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view kDump = R"(#
# Topology file: generated on Thu Jan  1 00:00:00 2026
#
# Initiated from node 00000000000b0020 port 00000000000b0022

vendid=0x2c9
devid=0xd2f0
sysimgguid=0xa001f
switchguid=0xa0010(a0010)
Switch	4 "S-00000000000a0010"		# "leaf" enhanced port 0 lid 10 lmc 0
[1]	"H-00000000000b0010"[1](b0011) 		# "n1 mlx5_0" lid 1 4xHDR
[3]	"H-00000000000b0020"[2](b0022) 		# "n2 mlx5_0" lid 24 1xFDR10

vendid=0x2c9
devid=0x101b
caguid=0xb0010
Ca	1 "H-00000000000b0010"		# "n1 mlx5_0"
[1](b0011) 	"S-00000000000a0010"[1]		# lid 1 lmc 0 "leaf" lid 10 4xHDR

vendid=0x2c9
devid=0x1003
caguid=0xb0020
Ca	2 "H-00000000000b0020"		# "n2 mlx5_0"
[2](b0022) 	"S-00000000000a0010"[3]		# lid 24 lmc 2 "leaf" lid 10 1xFDR10
)";

constexpr std::string_view kPortList =
    R"(DR path slid 0; dlid 0; 0,1 -> new Switch {00000000000a0010} portnum 0 lid 0-0 ""
CA     1  1 0x00000000000b0011 4x HDR - SW    10  1 0x00000000000a0010 ( 'n1' - 'x' - 'leaf' )
SW    10  2 0x00000000000a0010 4x ???                                    'leaf'
SW    10  1 0x00000000000a0010 4x HDR - CA     1  1 0x00000000000b0011 ( 'leaf' - 'n1' - 'x' )
)";

/// A line for each port, and one for each gap.
std::vector<std::string> dump_facts(std::string_view text) {
  const Fabric fabric = read_ibnetdiscover(text, "dump");
  std::vector<std::string> facts;
  for (const Node& node : fabric.nodes) {
    for (const Port& port : node.ports) {
      std::string fact = node.label() + "/" + std::to_string(port.number);
      if (port.address->lid) fact += " lid " + to_string(*port.address->lid);
      fact += port.peer ? " to " + fabric.label(*port.peer) : port.is_unexplored() ? " unexplored" : " empty";
      if (port.link->rate()) fact += " " + to_string(*port.link->rate());
      facts.push_back(fact);
    }
  }
  for (const Gap& gap : fabric.gaps) facts.push_back(std::string(word(gap.cause)) + ": " + gap.detail);
  return facts;
}

std::string dump_refusal(std::string_view text) {
  return test::message_of<InputError>([&] { read_ibnetdiscover(text, "dump"); });
}

TEST(ReadIbnetdiscover, GivesLinksLidsAndRates) {
  EXPECT_THAT(dump_facts(kDump),
              ElementsAre("leaf/1 lid 10 to n1 mlx5_0 port 1 4xHDR", "leaf/2 lid 10 empty",
                          "leaf/3 lid 10 to n2 mlx5_0 port 2 1xFDR10", "leaf/4 lid 10 empty",
                          "n1 mlx5_0/1 lid 1 to leaf port 1 4xHDR", "n2 mlx5_0/2 lid 24 to leaf port 3 1xFDR10"));
}

TEST(ReadIbnetdiscover, GivesEachNodeItsOwnAttributes) {
  const Fabric fabric = read_ibnetdiscover(kDump, "dump");
  EXPECT_EQ(fabric.source, Provenance::ibnetdiscover);
  EXPECT_EQ(fabric.origin, (PortRef{2, 2}));
  EXPECT_EQ(fabric.nodes[0].system_guid, Guid{0xa001f});
  EXPECT_EQ(fabric.nodes[0].managed, true);
  EXPECT_EQ(fabric.nodes[1].system_guid, std::nullopt);
  EXPECT_EQ(fabric.nodes[2].device_id, 0x1003);
  EXPECT_EQ(fabric.port({2, 2}).address, (Address{Guid{0xb0022}, Lid{24}, 2}));
  EXPECT_EQ(fabric.port({2, 2}).link->state, std::nullopt);  // it may be in Init
}

TEST(ReadIbnetdiscover, ReadsADumpAsPeopleSaveIt) {
  const std::string dump(kDump);
  const std::map<std::string, std::string> variants{
      {"CRLF", replaced(dump, "\n", "\r\n")},
      {"CR", replaced(dump, "\n", "\r")},
      {"terminal log", "login: root\r\r\n[root@n2 ~]# ibnetdiscover\n" + dump + "[root@n2 ~]# "},
      {"spaces", replaced(dump, "\t", "   ")},
      {"tabs lost", replaced(dump, "\t", "")},
      {"no last line end", dump.substr(0, dump.size() - 1)},
      {"blank lines between", replaced(dump, "\n", "\n\n")},
      {"warning", replaced(dump, "\n[3]\t", "\nibwarn: [4242] mad_rpc: _do_madrpc failed; dport (Lid 3)\n[3]\t")},
      {"quoted in a mail", "We rebooted switch 3\n> > " + replaced(dump, "\n", "\n> > ")},
      {"typography", replaced(replaced(dump, "\t", "\u00A0"), "\"", "\u201D")},
      {"wrapped at a blank", replaced(replaced(dump, " mlx5_0\"", "\nmlx5_0\""), "\t\t# lid", "\n# lid")},
      {"wrapped in a number", replaced(dump, "lid 24", "lid 2\n4")},
      {"wrapped twice, with blank lines", replaced(replaced(dump, "\t# ", "\n\n# "), "\" lid", "\"\n\nlid")},
      {"colours", replaced(replaced(dump, "Switch", "\x1b[01;31m\x1b[KSwitch\x1b[m"), "n1", "\x1b[32mn1\x1b[0m")},
      {"prose", "Switch 3\nis down:\n" + dump + "--\nBerkeley\nCA 94720\n"},
      {"pdsh", "n2: " + replaced(dump, "\n", "\nn2: ")},
      {"log times", replaced(dump, "\n", "\n[2026-01-01 10:00:00] ")},
      {"--full", replaced(dump, "4xHDR", "4xHDR s=4 w=2 v=4 e=4")},
      {"-g", replaced(replaced(replaced(dump, "[1]\t", "[1][ext 7]\t"), "(a0010)", "(a0010)\t# ISR2012 Line 1 Chip 1"),
                      "\nvendid", "\nChassis 1 (guid 0xa001f)\n\n# Spine Nodes\nvendid")},
      {"letter case", replaced(replaced(replaced(dump, "Switch", "SWITCH"), "4xHDR", "4Xhdr"), "Ca\t", "Hca\t")},
      {"a record twice", dump + dump.substr(dump.rfind("vendid"))},
  };
  for (const auto& [name, text] : variants) EXPECT_EQ(dump_facts(text), dump_facts(dump)) << name;
}

TEST(ReadIbnetdiscover, JoinsWhatATerminalBrokeWithinWords) {
  for (const std::string_view original : {kDump, kPortList.substr(kPortList.find("\nCA"))}) {
    std::string dump = replaced(original, "leaf", "leaf-in-the last-rack");
    if (original == kDump) dump = replaced(dump, "FDR10", "QDR");  // whose start is a speed too
    // At other widths every copy of the name is broken, and nothing tells whether it had a blank there.
    for (std::size_t width = 55; width < 88; ++width) {
      std::string shown;
      for (std::string_view line : split(dump, "\n")) {
        for (; line.size() > width; line.remove_prefix(width)) shown.append(line.substr(0, width)).append("\n");
        shown.append(line).append("\n");
      }
      EXPECT_EQ(dump_facts(shown), dump_facts(dump)) << shown;
    }
  }
}

TEST(ReadIbnetdiscover, ReadsTheOldestFormWithoutQuotesOrRates) {
  EXPECT_THAT(dump_facts("Switch 1 \"S-00000000000a0010\" # Old Switch port 0 lid 3\n[1] \"H-00000000000b0010\"[1]\n"
                         "Hca 2 \"H-00000000000b0010\" # n1 HCA-1\n[1] \"S-00000000000a0010\"[1] # lid 5 lmc 0"),
              ElementsAre("Old Switch/1 lid 3 to n1 HCA-1 port 1", "n1 HCA-1/1 lid 5 to Old Switch port 1"));
}

TEST(ReadIbnetdiscover, KeepsAnyDescriptionAsText) {
  const Fabric fabric = read_ibnetdiscover(replaced(kDump, "n1 mlx5_0", "a\"[2] # \"b\" lid 9 4xSDR\x1b "), "dump");
  EXPECT_EQ(fabric.nodes[1].description, "a\"[2] # \"b\" lid 9 4xSDR\\x1b ");
  EXPECT_EQ(fabric.nodes[1].lid(), Lid{1});
  EXPECT_EQ(fabric.port({0, 1}).link->speed, Speed::hdr);
  EXPECT_THAT(fabric.gaps, IsEmpty());
}

TEST(ReadIbnetdiscover, LeavesAnUnknownSpeedAndAnUnassignedLidUnknown) {
  const Fabric fabric = read_ibnetdiscover(replaced(replaced(kDump, "4xHDR", "4x???"), "lid 1 ", "lid 65535 "), "dump");
  EXPECT_EQ(fabric.port({0, 1}).link->width, Width::x4);
  EXPECT_EQ(fabric.port({0, 1}).link->speed, std::nullopt);
  EXPECT_EQ(fabric.nodes[1].lid(), std::nullopt);
  EXPECT_THAT(fabric.gaps, IsEmpty());
}

TEST(ReadIbnetdiscover, ReadsThePortList) {
  EXPECT_THAT(dump_facts(kPortList), ElementsAre("leaf/1 lid 10 to n1' - 'x port 1 4xHDR", "leaf/2 lid 10 empty",
                                                 "n1' - 'x/1 lid 1 to leaf port 1 4xHDR"));
}

TEST(ReadIbnetdiscover, KeepsTheLinksOfAPortListWithAnEmptyLid) {
  EXPECT_THAT(dump_facts(replaced(kPortList, "CA     1", "CA      ")),
              ElementsAre("leaf/1 lid 10 to n1' - 'x port 1 4xHDR", ::testing::_, "n1' - 'x/1 to leaf port 1 4xHDR",
                          HasSubstr("line 2 has a damaged field"), HasSubstr("line 4 has a damaged field")));
}

TEST(ReadIbnetdiscover, ReadsAPortListWhoseHyphensAMailMadeDashes) {
  EXPECT_EQ(dump_facts(replaced(kPortList, " - ", " \u2013 ")), dump_facts(kPortList));
}

TEST(ReadIbnetdiscover, KeepsWhatNeighboursSayOfANodeThatIsCutOff) {
  EXPECT_THAT(
      dump_facts(kDump.substr(0, kDump.find("[3]"))),
      ElementsAre("leaf/1 lid 10 to n1 mlx5_0 port 1 4xHDR", "leaf/2 lid 10 unexplored", "leaf/3 lid 10 unexplored",
                  "leaf/4 lid 10 unexplored", "n1 mlx5_0/1 lid 1 to leaf port 1 4xHDR",
                  "not_in_file: the file lacks 0x00000000000b0020, from which it was made",
                  "not_in_file: the file has no record of n1 mlx5_0"));
}

TEST(ReadIbnetdiscover, CallsADumpPartialWhereverItIsCut) {
  // The last three bytes are the "10" of FDR10 and the line's end.
  for (std::size_t size = kDump.find("[1]"); size < kDump.size() - 3; ++size) {
    EXPECT_FALSE(read_ibnetdiscover(kDump.substr(0, size), "dump").is_complete()) << kDump.substr(0, size);
  }
  for (std::size_t size = kPortList.find("\nSW"); size < kPortList.size() - 1; ++size) {
    EXPECT_FALSE(read_ibnetdiscover(kPortList.substr(0, size), "dump").is_complete()) << kPortList.substr(0, size);
  }
}

TEST(ReadIbnetdiscover, ReportsADamagedRecordWithItsLineNumber) {
  for (const char* damaged :
       {"[3]\t\"H-00000000000b00zz\"[2]", "[300]\t\"H-00000000000b0020\"[2]", "3]\t\"H-00000000000b0020\"[2]"}) {
    const auto facts = dump_facts(replaced(kDump, "[3]\t\"H-00000000000b0020\"[2]", damaged));
    EXPECT_THAT(facts, Contains(HasSubstr("unreadable_line: line 12 cannot be read: "))) << damaged;
    EXPECT_THAT(facts, Contains("leaf/3 lid 10 to n2 mlx5_0 port 2 1xFDR10"));  // from the other end's line
    EXPECT_THAT(facts, Contains("leaf/2 lid 10 unexplored"));
  }
}

TEST(ReadIbnetdiscover, GivesThePortsOfAnUnreadableNodeToNoOtherNode) {
  const std::string bare = replaced(kDump, "vendid=0x2c9\ndevid=0x1003\ncaguid=0xb0020\nCa\t2", "Ca\tx");
  EXPECT_EQ(read_ibnetdiscover(bare, "dump").nodes[1].ports.size(), 1U);
  EXPECT_THAT(dump_facts(bare), Contains(HasSubstr("line 21 cannot be read: [2](b0022)")));
}

TEST(ReadIbnetdiscover, ReportsTwoCablesInOnePort) {
  const auto facts = dump_facts(replaced(kDump, "[3]\t", "[2]\t\"H-00000000000b0010\"[1]\n[3]\t"));
  EXPECT_THAT(facts, Contains(HasSubstr("duplicate_guid: line 12 cables it to n1 mlx5_0 port 1")));
  EXPECT_THAT(facts, Contains("leaf/2 lid 10 unexplored"));
}

TEST(ReadIbnetdiscover, RefusesWhatIsNoTopologyOrTwo) {
  EXPECT_FALSE(looks_like_ibnetdiscover("Switch 1,Port\nleaf,1\n"));
  EXPECT_TRUE(looks_like_ibnetdiscover(kPortList));
  EXPECT_EQ(dump_refusal("hello\n"), "dump holds no node in ibnetdiscover's format");
  EXPECT_THAT(dump_refusal("Switch 8 \"left\"\n"), HasSubstr("line 1 cannot be read"));
  EXPECT_THAT(dump_refusal(std::string(kDump).append(kDump)), HasSubstr("holds a second dump, from line 26 on"));
}

TEST(ReadIbnetdiscover, RefusesEndlessDamage) {
  std::string text(kDump);
  for (std::size_t i = 0; i <= kMostUnreadableLines; ++i) text += "[1] \"\n";
  EXPECT_THAT(dump_refusal(text), HasSubstr("more than 10,000 lines that make no sense; line 25"));
}

TEST(ReadIbnetdiscover, KeepsPeersMutualWhateverTheDamage) {
  test::for_seeds(1000, [](test::Dice& dice) {
    std::string text(dice.chance(70) ? kDump : kPortList);
    for (unsigned i = dice.between(1, 6); i > 0; --i) dice.pick(text) = dice.pick(text);
    Fabric fabric;
    test::message_of<InputError>([&] { fabric = read_ibnetdiscover(text, "dump"); });
    for (NodeIndex index = 0; index < fabric.nodes.size(); ++index) {
      for (const Port& port : fabric.nodes[index].ports) {
        EXPECT_TRUE(!port.peer || fabric.port(*port.peer).peer == (PortRef{index, port.number}));
      }
    }
  });
}

}  // namespace
}  // namespace fabric_inspect::saved
