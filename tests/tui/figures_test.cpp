#include "tui/widgets/figures.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "common/moment.hpp"
#include "support/sweep_maker.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::tui {
namespace {

using namespace std::chrono_literals;

TEST(Figures, HaveThreeDigits) {
  EXPECT_EQ(brief_number(999.4), "999");
  EXPECT_EQ(brief_number(999.6), "1.00k");
  EXPECT_EQ(brief_number(99.96e9), "100G");
  EXPECT_EQ(rate_figure(46.5e9, Unit::bits).text(), "372 Gb/s");
}

TEST(Figures, TellUnknownFromIdleFromNearlyIdle) {
  EXPECT_EQ(load_bar(std::nullopt, 9).text(), "        -");
  EXPECT_EQ(load_bar(0.0, 9).text(), "····   0%");
  EXPECT_EQ(load_bar(0.001, 9).text(), "····  <1%");
  EXPECT_EQ(as_ascii(load_bar(0.62, 9).text()), "##=.  62%");
  EXPECT_EQ(sparkline({std::nullopt, 0.0F, 0.5F, 1.0F}).text(), " ▁▄█");
}

TEST(Names, AreCutInTheMiddle) {
  EXPECT_EQ(shortened("A09-P1-IBLEAF-04-03", 14).text(), "A09-…EAF-04-03");
  EXPECT_EQ(shortened("計算計算計算", 7).text(), "計…計算");
  EXPECT_EQ(shortened("計算計算計算", 6).text(), "…計算");
  EXPECT_EQ(shortened("leaf", 4).text(), "leaf");
}

TEST(Moments, AreTheLatestSuchTimeOfDayInTheFrames) {
  const WallTime night = test::kFirstSweep;
  const TimeSpan span{night - 30h, night + 5h};
  EXPECT_EQ(cli::parse_moment(time_of_day(night).substr(0, 5), span, night), night);
  EXPECT_EQ(cli::parse_moment(time_of_day(night + 6h), span, night), night - 18h);
  EXPECT_EQ(cli::parse_moment(date_and_time(night - 24h).substr(0, 16), span, night), night - 24h);
  EXPECT_EQ(cli::parse_moment("2026-03-01T04:10:00+01:00", span, night), night);
  EXPECT_EQ(cli::parse_moment("-10m", span, night), night - 10min);
  EXPECT_EQ(cli::parse_moment("+7d", span, night), span.last);
  EXPECT_THAT(test::message_of<InputError>([&] { cli::parse_moment("2020-01-01 00:00", span, night); }),
              testing::HasSubstr("the frames run from"));
}

}  // namespace
}  // namespace fabric_inspect::tui
