#include "saved/name_map.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::saved {
namespace {

TEST(NameMap, ReadsLinesAsPeopleWriteThem) {
  EXPECT_EQ(parse_name_map("# racks\r\n\r\n0x0002C90300001000 \"leaf #1\" # top\r\n  0x20\tleaf 2 # bare\n"
                           "0002090300001000 \"no prefix\"\n48 \"decimal\"\n0x20 \"again\"\n0x40\n0x50 \"a\x1b\"",
                           "map"),
            (NameMap{{Guid{0x2c90300001000}, "leaf #1"},
                     {Guid{0x20}, "leaf 2"},
                     {Guid{0x2090300001000}, "no prefix"},
                     {Guid{48}, "decimal"},
                     {Guid{0x50}, "a\\x1b"}}));
}

TEST(NameMap, NamesTheLineWithoutAGuid) {
  EXPECT_THAT(test::message_of<InputError>([] { parse_name_map("0x1 a\nface \"0x2\"\n", "map"); }),
              ::testing::StartsWith("map, line 2: 'face' is not a GUID"));
}

}  // namespace
}  // namespace fabric_inspect::saved
