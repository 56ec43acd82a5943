#include "topology/lookup.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/fabric_builder.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::topology {

TEST(LookUp, TakesHostsNamesGuidsAndLids) {
  using testing::ElementsAre;
  test::FabricBuilder builder;
  const NodeIndex leaf = builder.add_switch("MF0;ib-sw-01:MQM9700/U1");
  for (const char* name : {"node01.site.org mlx5_0", "node01.site.org mlx5_1", "node011 HCA-1", "2"}) {
    builder.cable(leaf, builder.add_adapter(name));
  }
  Fabric fabric = builder.build();
  fabric.nodes[4].ports[0].address.edit().lmc = 1;
  EXPECT_THAT(look_up(fabric, "NODE01"), ElementsAre(1, 2));
  EXPECT_THAT(look_up(fabric, " node011  hca-1"), ElementsAre(3));
  EXPECT_THAT(look_up(fabric, "ib-sw-01"), ElementsAre(0));
  EXPECT_THAT(look_up(fabric, "0x0000000000000300"), ElementsAre(2));
  EXPECT_THAT(look_up(fabric, "S-0000000000000100"), ElementsAre(0));
  EXPECT_THAT(look_up(fabric, "0x0003"), ElementsAre(2));
  EXPECT_THAT(look_up(fabric, "6"), ElementsAre(4));
  EXPECT_THAT(look_up(fabric, "2"), ElementsAre(4));
  EXPECT_THAT(look_up(fabric, "lid 2"), ElementsAre(1));
  for (const char* port : {"ib-sw-01:3", "ib-sw-01 Port 3"}) EXPECT_THAT(look_up(fabric, port), ElementsAre(0));
  EXPECT_THAT(test::message_of<InputError>([&] { look_up_or_throw(fabric, "ib-sw-01:99"); }),
              testing::HasSubstr("has no port 99"));
  fabric.nodes[0].description = "MF0;core1:MCS8500/L02/U1";
  for (const char* name : {"core1", "core1/L02"}) EXPECT_THAT(look_up(fabric, name), ElementsAre(0));
  EXPECT_THAT(test::message_of<InputError>([&] { look_up_or_throw(fabric, "node0"); }),
              testing::HasSubstr("node01.site.org, node011"));
}

}  // namespace fabric_inspect::topology
