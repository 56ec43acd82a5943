#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "support/property.hpp"
#include "tui/widgets/sheet.hpp"

namespace fabric_inspect::tui {
namespace {

TEST(Arrangement, GivesAtAnyPlaceWhatAStableSortWould) {
  test::for_seeds(30, [](test::Dice& dice) {
    std::vector<double> keys(dice.between(1, 5000));
    const unsigned most = dice.chance(50) ? 5 : 1'000'000;
    for (double& key : keys) key = dice.between(0, most);
    std::vector<Row> sorted(keys.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::stable_sort(sorted, std::greater{}, [&](Row row) { return keys[row]; });
    const bool is_reversed = dice.chance(50);
    if (is_reversed) std::ranges::reverse(sorted);

    const TopologyIndex index;
    const Arrangement rows({.size = static_cast<Row>(keys.size())}, Filter("", index),
                           {"key", [&](Row row) { return keys[row]; }}, is_reversed);
    for (int jump = 0; jump < 5; ++jump) {
      const std::size_t place = dice.between(0, keys.size() - 1);
      EXPECT_EQ(rows.find([&](Row row) { return row == sorted[place] || row == sorted.back(); }), place);
      EXPECT_EQ(rows[place], sorted[place]);
    }
    for (std::size_t place = 0; place < keys.size(); ++place) ASSERT_EQ(rows[place], sorted[place]);
    EXPECT_EQ(rows.find([](Row) { return false; }), std::nullopt);
  });
}

}  // namespace
}  // namespace fabric_inspect::tui
