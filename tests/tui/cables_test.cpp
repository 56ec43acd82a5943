#include <gmock/gmock.h>

#include "stage.hpp"
#include "support/physical_rig.hpp"

namespace fabric_inspect::tui {

namespace {

Fabric pod_with_faults() {
  test::PhysicalRig rig;
  rig.layer().signal(rig.at("gpu3")).set({.lane_ber = {2e-7, 2e-7, 2e-7, 2e-7}});
  rig.layer().signal(rig.at("gpu6")).set({.lane_ber = {1e-9, 1e-9, 8e-5, 1e-9}, .burst = 0.05});
  rig.layer().lane(rig.at("gpu6"), 2).rx_microwatts = 100;
  return rig.read();
}

TEST(CablesView, ListsTheWorstMarginFirstAndOpensTheLanesAndTheHistogram) {
  test::Stage stage(pod_with_faults());
  stage.show();
  stage.press({"0"});
  EXPECT_THAT(stage.selection(), testing::ContainsRegex("gpu6 +leaf2:2 .* over +2.0e-05 .* 10/15 +-10.0 "));
  stage.press({"Down"});
  EXPECT_THAT(stage.selection(), testing::ContainsRegex("gpu3 .* 50× +2.0e-07"));

  stage.size = {80, 24};
  stage.press({"Up", "Enter"});
  EXPECT_THAT(stage.line_with("Raw BER by lane"), testing::HasSubstr("1e-09 1e-09 8e-05 1e-09"));
  EXPECT_THAT(stage.line_with("Receive power"), testing::HasSubstr("-10.0"));
  EXPECT_THAT(stage.line_with("FEC histogram"), testing::HasSubstr("█"));
  stage.press({"Right"});
  EXPECT_NE(stage.line_with("COUNTER"), "");
}

TEST(CablesView, HasNoTabUntilItIsChosenWhereNothingWasRead) {
  test::Stage stage;
  stage.show();
  EXPECT_EQ(stage.line_with("Cables"), "");
  stage.press({"0"});
  EXPECT_NE(stage.line_with("--physical asks for them"), "");
}

}  // namespace

}  // namespace fabric_inspect::tui
