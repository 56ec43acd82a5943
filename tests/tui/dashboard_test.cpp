#include <gmock/gmock.h>

#include "base/text.hpp"
#include "stage.hpp"
#include "support/property.hpp"

namespace fabric_inspect::tui {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Keys : public testing::Test, public test::Stage {
 protected:
  Keys() { show_busiest("node2"); }
  void show_busiest(const std::string& host) {
    show([&] { maker.send(maker.slot(host + " mlx5_0"), 1e9); });
  }
};

TEST_F(Keys, TheSelectionFollowsItsHostOnceTheUserHasMoved) {
  show_busiest("node3");
  EXPECT_THAT(selection(), HasSubstr("node3"));
  press({"Down"});
  EXPECT_THAT(selection(), HasSubstr("node1"));
  show_busiest("node1");
  EXPECT_THAT(lines()[4], HasSubstr("›node1"));
  show_busiest("node4");
  EXPECT_THAT(lines()[5], HasSubstr("›node1"));
  press({"Home"});
  EXPECT_THAT(selection(), HasSubstr("node4"));
}

TEST_F(Keys, AFilterAppliesAsItIsTypedAndGoesAlongToOtherViews) {
  press({"/", "L", "e", "a", "f", "2"});
  EXPECT_THAT(lines()[2], HasSubstr("1/2"));
  press({"Enter", "Tab"});
  EXPECT_THAT(selection(), HasSubstr("leaf2"));
  EXPECT_EQ(line_with("leaf1"), "");
  press({"Esc"});
  EXPECT_NE(line_with("leaf1"), "");
}

TEST_F(Keys, APromptTakesEveryKeyAsText) {
  press({"/", "q", "é", "Backspace", "Space", "?"});
  EXPECT_FALSE(dashboard.wants_to_quit());
  EXPECT_THAT(lines().back(), HasSubstr("Filter: q ?"));
}

TEST_F(Keys, TheOrderMenuCanBeKeptOrCancelled) {
  press({"F6", "Down"});
  EXPECT_THAT(lines()[4], HasSubstr("›node1"));
  press({"Esc"});
  EXPECT_THAT(selection(), HasSubstr("node2"));
  press({"F6", "Down", "Enter", "I"});
  EXPECT_THAT(selection(), HasSubstr("node4"));
  EXPECT_THAT(lines()[3], HasSubstr("HOST▲"));
}

TEST_F(Keys, EnterGoesDownToALinkAndEscComesBack) {
  press({"Enter", "Enter"});
  EXPECT_THAT(lines()[3], HasSubstr("node2 mlx5_0 ─ leaf1:2"));
  EXPECT_THAT(line_with("PortXmitData"), HasSubstr("250,000,000"));
  press({"Esc", "Esc"});
  EXPECT_THAT(lines()[3], HasSubstr("HOST"));
}

TEST_F(Keys, ClicksSortSelectOpenAndChangeTheView) {
  click({2, 3});
  EXPECT_THAT(selection(), HasSubstr("node1"));
  click({2, 6});
  EXPECT_THAT(selection(), HasSubstr("node3"));
  click({2, 6});
  EXPECT_THAT(lines()[3], testing::StartsWith("node3"));
  click({10, 2});
  EXPECT_THAT(lines()[3], HasSubstr("SWITCH"));
}

TEST_F(Keys, TimeIsPausedSteppedAndSought) {
  show();
  press({"Space", "+", "+", "-", "]", "{", "g", "-", "1", "s", "Enter"});
  EXPECT_THAT(lines()[1], HasSubstr("paused"));
  EXPECT_EQ(now.interval, 2s);
  EXPECT_EQ(stepped, -59);
  EXPECT_EQ(sought, test::kFirstSweep + 1s);
  press({"g", "x", "Enter"});
  EXPECT_THAT(lines().back(), HasSubstr("'x' is not a time"));
}

TEST(Dashboard, FillsAnyScreenExactlyAndWithTextAloneWhateverIsPressed) {
  const std::vector<std::string_view> keys =
      split("Tab Tab Tab Shift-Tab Enter Enter Esc Up Down Down Left Right PgUp PgDn Home End / F6 > I u ? g n 1 6");
  test::for_seeds(25, [&](test::Dice& dice) {
    test::Stage stage(test::two_leaves("計算\x1b[2J\xff\n mlx5_0"));
    for (int step = 0; step < 120; ++step) {
      if (dice.chance(10)) stage.size = {static_cast<int>(dice.between(1, 210)), static_cast<int>(dice.between(1, 65))};
      if (dice.chance(10)) {
        const Slot slot = dice.between(0, stage.maker.now.topology->size() - 1);
        stage.show([&] {
          stage.maker.now.topology->has_link(slot) && dice.chance(30)
              ? stage.maker.unplug(slot)
              : stage.maker.raise(slot, dice.pick(kCounters), 1'000'000'000);
        });
      }
      if (dice.chance(15)) stage.click({static_cast<int>(dice.between(0, 90)), static_cast<int>(dice.between(0, 12))});
      stage.press({std::string(dice.pick(keys))});
      const std::vector<std::string> lines = stage.lines();
      ASSERT_EQ(std::ssize(lines), stage.size.height);
      for (const std::string& line : lines) {
        ASSERT_EQ(line, printable(line));
        ASSERT_EQ(display_width(line), static_cast<std::size_t>(stage.size.width)) << line;
        ASSERT_EQ(std::ssize(as_ascii(line)), stage.size.width) << line;
      }
    }
  });
}

}  // namespace
}  // namespace fabric_inspect::tui
