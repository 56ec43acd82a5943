#include "topology/addresses.hpp"

#include <gmock/gmock.h>

#include "sim/clusters.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::topology {

namespace {

TEST(Address, IsReadAsErrorMessagesHaveIt) {
  for (const char* lid : {"37", "0x25", "LID=37", "dlid=37", "slid:0x0025", "remoteLid 37"})
    EXPECT_EQ(parse_lid(lid), Lid{37}) << lid;
  for (const char* gid : {"fe80::2:c903:0:1001", "FE80:0000:0000:0000:0002:C903:0000:1001", "dgid=fe80::2:c903:0:1001",
                          "remoteGidsfe80::2:c903:0:1001", "fec0:0:0:7:2:c903:0:1001",
                          "254:128:00:00:00:00:00:00:00:02:201:03:00:00:16:01"}) {
    EXPECT_EQ(parse_gid(gid), Guid{0x0002c90300001001}) << gid;
  }
  for (const char* roce :
       {"::ffff:10.1.0.2", "localGid ::ffff:10.1.0.2", "10.1.0.2<43210>", "0000:0000:0000:0000:0000:ffff:0a01:0002"}) {
    EXPECT_EQ(parse_roce_gid(roce), "10.1.0.2") << roce;
  }
  for (const char* name : {"c01", "lid", "slide3", "10.1.0.2", "fe80::1%ib0", "::1", "mlx5_0:1", ""})
    EXPECT_FALSE(is_address(name)) << name;
}

TEST(Address, SelectsAnAdapterThatNamesNoHost) {
  Fabric fabric = sim::fat_tree(4);
  fabric.nodes[1].description.reset();
  const Selection selection = select_part(fabric, {{"lid" + to_string(fabric.nodes[1].lid().value())}});
  EXPECT_TRUE(selection.nodes[1]);
  EXPECT_FALSE(selection.nodes[0]);
  EXPECT_THAT(selection.missing_hosts, testing::IsEmpty());
}

}  // namespace

}  // namespace fabric_inspect::topology
