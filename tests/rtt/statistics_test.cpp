#include "rtt/statistics.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/property.hpp"

namespace fabric_inspect::rtt {

using namespace std::chrono_literals;

TEST(Distribution, HasPercentilesByNearestRank) {
  std::vector<Duration> times;
  for (int count = 2000; count > 0; --count) times.emplace_back(count);
  const Distribution result = distribution_of(times);
  EXPECT_EQ(result.count, 2000U);
  EXPECT_EQ(result.min, 1ns);
  EXPECT_EQ(result.median, 1000ns);
  EXPECT_EQ(result.p99, 1980ns);
  EXPECT_EQ(result.p999, 1998ns);
  EXPECT_EQ(result.max, 2000ns);
}

TEST(Distribution, OfFewTimesInventsNone) {
  std::vector<Duration> times{9us, 2us, 3us};
  EXPECT_EQ(distribution_of(times).median, 3us);
  EXPECT_EQ(distribution_of(times).p99, 9us);
  times = {5us};
  EXPECT_EQ(distribution_of(times).p999, 5us);
  EXPECT_EQ(distribution_of(times).histogram.size(), 1U);
}

TEST(Histogram, KeepsItsDetailBesideAnOutlier) {
  std::vector<Duration> times{40ms};
  for (int count = 0; count < 700; ++count) times.emplace_back(2000 + count);
  const std::vector<Bin> bins = distribution_of(times).histogram;
  EXPECT_LT(std::ranges::max(bins, {}, &Bin::count).count, 120U);
  EXPECT_EQ(bins.back().count, 1U);
}

TEST(Histogram, CoversEveryTimeOnceWithoutAGap) {
  test::for_seeds(300, [](test::Dice& dice) {
    std::vector<Duration> times(dice.between(1, 300));
    const unsigned least = dice.chance(20) ? 0 : dice.between(0, 5000);
    const unsigned spread = 1U << dice.between(0, 30);
    for (Duration& time : times) time = Duration(least + dice.between(0, spread - 1));
    const Distribution result = distribution_of(times);
    Duration next = result.min;
    for (const Bin& bin : result.histogram) {
      EXPECT_EQ(bin.from, next);
      EXPECT_LE(bin.from, bin.to);
      const auto inside =
          std::ranges::count_if(times, [&](Duration time) { return time >= bin.from && time <= bin.to; });
      EXPECT_EQ(bin.count, static_cast<std::uint64_t>(inside));
      next = bin.to + 1ns;
    }
    EXPECT_EQ(next, result.max + 1ns);
  });
}

}  // namespace fabric_inspect::rtt
