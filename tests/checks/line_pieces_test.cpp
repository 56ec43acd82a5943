#include "checks/host/line_pieces.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/property.hpp"

namespace fabric_inspect::test {
namespace {

using Lines = std::vector<std::string>;

std::string summed_line(unsigned host, std::size_t filling) {
  // Text that looks like a label may fall at the start of a piece.
  std::string text;
  while (text.size() < filling) text += "12: ";
  return checks::with_piece_sums(
      fmt::format(R"({{"schema":"s","host":{0},"text":"{1:.{2}}","end":{0}}})", host, text, filling));
}

/// Each task's pieces stay in order, and the tasks take turns by chance.
std::string as_srun_prints(Lines lines, bool is_labelled, Dice& dice) {
  std::string text;
  for (std::string& line : lines) line += '\n';
  while (std::ranges::any_of(lines, [](const std::string& line) { return !line.empty(); })) {
    const unsigned task = dice.between(0, lines.size() - 1);
    const std::string piece = lines[task].substr(0, 1024);
    lines[task].erase(0, 1024);
    if (piece.empty()) continue;
    text += is_labelled ? fmt::format("{:2}: {}{}", task, piece, piece.ends_with('\n') ? "" : "\n") : piece;
  }
  return text;
}

Lines mended_lines(std::string_view text) {
  Lines lines;
  checks::for_each_mended_line(text, [&](std::string_view line, std::size_t) {
    if (!line.empty()) lines.emplace_back(line);
  });
  return lines;
}

TEST(LinePieces, ComeTogetherHoweverTheyAreMixed) {
  for_seeds(300, [](Dice& dice) {
    const bool is_labelled = dice.chance(50);
    Lines lines{summed_line(0, 1500)};
    for (unsigned host = dice.between(0, 12); host > 0; --host) {
      // Most end close to the end of a piece.
      lines.push_back(summed_line(host, dice.chance(20) ? 10 : 1008 * dice.between(1, 3) - dice.between(35, 45)));
    }
    EXPECT_THAT(mended_lines(as_srun_prints(lines, is_labelled, dice)), testing::UnorderedElementsAreArray(lines));
  });
}

TEST(LinePieces, AreNotLentToAnotherHostAndNotLost) {
  const std::string a = summed_line(1, 1500);
  const std::string b = summed_line(2, 1500);
  EXPECT_EQ(mended_lines(a.substr(0, 1024) + b + "\nsrun: error\n"), (Lines{b, a.substr(0, 1024), "srun: error"}));
}

TEST(LinePieces, AnEditedLineIsReadAsItStands) {
  const std::string line = summed_line(1, 1500);
  std::string edited = line;
  edited[1200] = 'x';
  EXPECT_EQ(mended_lines(line + "\n" + edited), (Lines{line, edited}));
}

TEST(LinePieces, AreNamedOnlyWhileTheirSumsFitInTheFirst) {
  EXPECT_EQ(checks::with_piece_sums(R"({"a":1,"b":2})"), R"({"a":1,"pieces":"","b":2})");
  EXPECT_LT(summed_line(1, 56'000).find("\"host\""), 1024U);
  EXPECT_THAT(summed_line(1, 56'000), testing::HasSubstr("pieces"));
  EXPECT_THAT(summed_line(1, 58'000), testing::Not(testing::HasSubstr("pieces")));
}

}  // namespace
}  // namespace fabric_inspect::test
