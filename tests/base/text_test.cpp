#include "base/text.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/property.hpp"

namespace fabric_inspect {
namespace {

TEST(Printable, KeepsOrdinaryTextInAnyScript) { EXPECT_EQ(printable("nœud-01 节点 \"x\""), "nœud-01 节点 \"x\""); }

TEST(Printable, SpellsOutWhatATerminalWouldObey) {
  EXPECT_EQ(printable("\x1b[2J\r\n\x7f"), "\\x1b[2J\\x0d\\x0a\\x7f");
  EXPECT_EQ(printable("\xc2\x9bm"), "\\xc2\\x9bm");                              // the one-character form of ESC [
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\xe2\\x80\\xae");  // right-to-left override
}

TEST(Printable, SpellsOutInvalidUtf8) {
  EXPECT_EQ(printable("x\xff\xc0\xaf"), "x\\xff\\xc0\\xaf");
  EXPECT_EQ(printable("cut \xe8\x8a"), "cut \\xe8\\x8a");
  EXPECT_EQ(printable("\xed\xa0\x80"), "\\xed\\xa0\\x80");  // a surrogate
}

TEST(Printable, ChangesNothingTheSecondTime) {
  test::for_seeds(300, [](test::Dice& dice) {
    std::string bytes(64, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(dice.between(0, 255)); });
    EXPECT_EQ(printable(printable(bytes)), printable(bytes));
  });
}

TEST(DisplayWidth, CountsColumnsNotBytes) {
  EXPECT_EQ(display_width("é节"), 3U);
  EXPECT_EQ(fit_width("a节点", 4), "a节");
}

TEST(NaturalOrder, ComparesDigitsAsNumbers) {
  std::vector<std::string> names{"n10", "n2", "n02", "n", "m99", "n2a"};
  std::ranges::sort(names, natural_less);
  EXPECT_EQ(join(names, " "), "m99 n n02 n2 n2a n10");
}

TEST(Numbers, ALeadingZeroIsNotOctal) {
  EXPECT_EQ(parse_decimal_or_hex<int>("012"), 12);
  EXPECT_EQ(parse_decimal_or_hex<int>("0x12"), 18);
  EXPECT_EQ(parse_decimal_or_hex<std::uint8_t>("256"), std::nullopt);
  EXPECT_EQ(parse_decimal_or_hex<int>("12 "), std::nullopt);
}

TEST(Counted, AgreesInNumber) {
  EXPECT_EQ(counted(1, "switch", "switches"), "1 switch");
  EXPECT_EQ(counted(1234567, "link"), "1,234,567 links");
}

}  // namespace
}  // namespace fabric_inspect
