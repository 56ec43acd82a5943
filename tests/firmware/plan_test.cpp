#include <gmock/gmock.h>

#include "analysis/firmware_groups.hpp"
#include "support/fabric_builder.hpp"

namespace fabric_inspect {
namespace {

using testing::ElementsAre;

TEST(FirmwareVersions, CompareAsNumbersExceptOnConnectIb) {
  EXPECT_TRUE(is_newer({2, 10, 700}, {2, 9, 1000}));
  EXPECT_TRUE(is_newer({27, 2010, 1}, {27, 99, 9999}));
  EXPECT_FALSE(is_newer({9, 2, 8000}, {9, 2, 8000}));
  EXPECT_TRUE(is_newer({10, 100, 6440}, {10, 10, 5056}));
  EXPECT_TRUE(is_newer({10, 12, 780}, {10, 100, 6440}));
  EXPECT_FALSE(is_newer({10, 100, 6440}, {10, 16, 1200}));
}

std::vector<FirmwareGroup> groups_of(const std::vector<Firmware>& running) {
  test::FabricBuilder builder;
  for (const Firmware& firmware : running) builder.fabric.nodes[builder.add_adapter("n")].firmware = firmware;
  builder.add_adapter("silent");
  return group_by_firmware(builder.fabric.nodes);
}

TEST(FirmwareGroups, PutTheUsualVersionFirstAndOfEqualsTheNewest) {
  const auto groups = groups_of({{{20, 1, 0}, "A"}, {{20, 2, 0}, "A"}, {{20, 3, 0}, "A"}, {{20, 1, 0}, "A"}});
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_TRUE(groups[0].is_mixed());
  EXPECT_THAT(groups[0].versions[0].nodes, ElementsAre(0, 3));
  EXPECT_THAT(groups[0].versions[1].nodes, ElementsAre(2));
}

TEST(FirmwareGroups, AreNotMixedAcrossPsidsOrWithoutOne) {
  const auto groups = groups_of({{{20, 1, 0}, "A"}, {{20, 2, 0}, "B"}, {{20, 3, 0}, ""}, {{20, 4, 0}, ""}});
  ASSERT_EQ(groups.size(), 3U);
  for (const FirmwareGroup& group : groups) EXPECT_FALSE(group.is_mixed());
}

}  // namespace
}  // namespace fabric_inspect
