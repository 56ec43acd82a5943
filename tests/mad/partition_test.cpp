#include <gmock/gmock.h>

#include "base/error.hpp"
#include "mad/partition_choice.hpp"
#include "sim/clusters.hpp"
#include "support/sim_rig.hpp"
#include "support/thrown.hpp"
#include "survey/counters.hpp"
#include "survey/readings.hpp"

namespace fabric_inspect::mad {
namespace {

unsigned index_in(const std::vector<std::uint16_t>& table, std::optional<PartitionKey> wish = {}) {
  return choose_partition(table, wish, "mlx5_0 port 1").index;
}

TEST(PartitionChoice, PrefersFullMembershipWhereverItLies) {
  EXPECT_EQ(index_in({0x8001, 0x7FFF, 0xFFFF}), 2U);
  EXPECT_EQ(index_in({0x8001, 0x7FFF}), 1U);
  EXPECT_EQ(index_in({0xFFFF, 0x0001, 0x8001}, PartitionKey{0x0001}), 2U);
  EXPECT_EQ(index_in({0xFFFF, 0x0001}, PartitionKey{0x8001}), 1U);
}

TEST(PartitionChoice, ListsThoseThatThePortIsIn) {
  EXPECT_EQ(test::message_of<AccessError>([] {
              index_in({0x7FFF, 0, 0x8000, 0x8001}, PartitionKey{0x8002});
            }),
            "mlx5_0 port 1 is not in partition 0x8002; give --pkey one of those that it is in: 0x7fff, 0x8001");
  EXPECT_THAT(test::message_of<AccessError>([] { index_in({0x8001}); }), testing::HasSubstr("the default partition"));
}

TEST(PartitionChoice, ReadsKeysAsPeopleWriteThem) {
  for (const char* text : {"0x8001", "0X8001", "8001", "32769", " 0x8001 "})
    EXPECT_EQ(parse_partition_key(text), PartitionKey{0x8001}) << text;
  EXPECT_EQ(parse_partition_key("7fFF"), PartitionKey{0x7FFF});
  for (const char* text : {"", "0", "0x8000", "0x18001", "65536", "-1", "default"})
    EXPECT_EQ(parse_partition_key(text), std::nullopt) << text;
}

TEST(LimitedMembership, HidesCountersButNotTheTopologyUntilAnotherPartitionIsChosen) {
  test::SimRig rig(sim::fat_tree(4));
  for (Node& node : rig.subnet.edit().nodes)
    node.ports.front().extras.edit().partitions = std::vector{PartitionKey{0x7FFF}, PartitionKey{0x8001}};
  Fabric fabric = rig.walk();
  EXPECT_TRUE(fabric.is_complete());
  survey::CounterReader reader(rig.scheduler);
  survey::survey_counters(reader, fabric, survey::whole_fabric(fabric).ports);
  EXPECT_EQ(fabric.port({2, 1}).counters.missing(), Cause::class_ignored);
  EXPECT_THAT(std::string(explain(Cause::class_ignored)), testing::HasSubstr("--pkey"));

  rig.transport.wished_partition = PartitionKey{0x8001};
  rig.subnet.violations = 0;
  survey::survey_counters(reader, fabric, survey::whole_fabric(fabric).ports);
  EXPECT_TRUE(fabric.is_complete());
  EXPECT_EQ(rig.subnet.violations, 0U);
}

}  // namespace
}  // namespace fabric_inspect::mad
