#include "traffic/congestion.hpp"

#include <gmock/gmock.h>

#include <map>

#include "model/devices.hpp"
#include "support/fabric_builder.hpp"

namespace fabric_inspect::traffic {
namespace {

/// sender - leaf1 - spine - leaf2 - receiver, all at 25 GB/s.
struct Congestion : testing::Test {
  Congestion() {
    test::FabricBuilder builder;
    const std::vector chain{builder.add_adapter("sender"), builder.add_switch("leaf1"), builder.add_switch("spine"),
                            builder.add_switch("leaf2"), builder.add_adapter("receiver")};
    for (std::size_t i = 1; i < chain.size(); ++i) hops.push_back(builder.cable(chain[i - 1], chain[i]).a);
    fabric = builder.build();
  }

  std::vector<CongestionTree> trees() {
    return find_congestion(
        fabric, [&](PortRef port) { return loads[port]; }, [](PortRef) { return true; });
  }

  Fabric fabric;
  std::vector<PortRef> hops;
  std::map<PortRef, PortLoad> loads;
};

TEST_F(Congestion, StartsAtAFullLinkThatNeverWaitsItself) {
  loads[hops[0]] = {.wait_ticks_per_second = 1e9F};
  loads[hops[1]] = {.stalled_share = 0.5F};
  loads[hops[2]] = {.stalled_share = 0.2F};
  loads[hops[3]] = {.tx_bytes_per_second = 24e9F};
  ASSERT_EQ(trees().size(), 1U);
  EXPECT_EQ(trees()[0].root, hops[3]);
  EXPECT_EQ(trees()[0].kind, Bottleneck::full_link);
  EXPECT_THAT(trees()[0].victims, testing::ElementsAre(hops[1], hops[0], hops[2]));
}

TEST_F(Congestion, StartsAtASlowReceiverHoweverMuchItsVictimsWait) {
  loads[hops[2]] = {.stalled_share = 0.9F};
  loads[hops[3]] = {.stalled_share = 0.1F};
  ASSERT_EQ(trees().size(), 1U);
  EXPECT_EQ(trees()[0].root, hops[3]);
  EXPECT_EQ(trees()[0].kind, Bottleneck::slow_receiver);
}

TEST_F(Congestion, IsNotAFullLinkAloneOrALittleWaiting) {
  loads[hops[1]] = {.tx_bytes_per_second = 24e9F};
  loads[hops[0]] = {.stalled_share = 0.01F};
  EXPECT_TRUE(trees().empty());
}

TEST_F(Congestion, IsAShareOfTimeOnlyWhereTheTickIsUnderstood) {
  CounterValues before, after;
  before.set(Counter::xmit_wait, 0);
  after.set(Counter::xmit_wait, 125'000'000);
  const auto share = [&](NodeIndex index, std::uint16_t device, std::uint8_t tick) {
    fabric.nodes[index].vendor_id = kMellanoxVendor;
    fabric.nodes[index].device_id = device;
    return port_load(fabric.nodes[index], fabric.nodes[index].ports[0].link, {{}, before, tick},
                     {WallTime{std::chrono::seconds(2)}, after, tick})
        .stalled_share;
  };
  EXPECT_EQ(share(1, 0xD2F0, 7), 0.02F);
  EXPECT_EQ(share(1, 0xCF08, 31), 0.32F);
  EXPECT_EQ(share(0, 0x101B, 7), std::nullopt);
  after.set(Counter::xmit_wait, UINT32_MAX, true);
  EXPECT_EQ(share(1, 0xD2F0, 7), std::nullopt);
}

}  // namespace
}  // namespace fabric_inspect::traffic
