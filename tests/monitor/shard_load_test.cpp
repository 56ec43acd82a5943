// What a shard asks of the fabric.
#include <gmock/gmock.h>

#include "monitor/watch_rig.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::test {
namespace {

struct ShardLoad {
  double counters = 0;
  double registers = 0;
};

ShardLoad load_of_five_minutes(topology::Shard shard) {
  WatchRig rig(sim::fat_tree(400));
  rig.interval = std::chrono::seconds(15);
  rig.watch.shard = shard;
  rig.watch.readings.add(ReadingKind::sensors);
  ShardLoad load;
  rig.on_request = [&](const mad::Request& request) {
    if (request.attribute.mgmt_class == mad::Class::performance) ++load.counters;
    if (request.attribute == mad::kRegisterGet) ++load.registers;
  };
  rig.run_for(std::chrono::minutes(5));
  EXPECT_TRUE(rig.knows_the_truth());
  return load;
}

TEST(ShardLoad, IsItsShareOfTheCountersAndSensors) {
  const ShardLoad whole = load_of_five_minutes({});
  ShardLoad sum;
  for (unsigned number = 1; number <= 4; ++number) {
    const ShardLoad part = load_of_five_minutes({number, 4});
    EXPECT_NEAR(part.counters / whole.counters, 0.25, 0.05);
    sum.counters += part.counters;
    sum.registers += part.registers;
  }
  EXPECT_NEAR(sum.counters / whole.counters, 1, 0.02);
  EXPECT_NEAR(sum.registers / whole.registers, 1, 0.1);
}

}  // namespace
}  // namespace fabric_inspect::test
