#include "verbs/address_vector.hpp"

#include <gmock/gmock.h>

#include "support/thrown.hpp"
#include "support/verbs_ports.hpp"
#include "verbs/failure.hpp"

namespace fabric_inspect::verbs {
namespace {

using namespace std::chrono_literals;
using test::infiniband_port;
using test::roce_port;
using ::testing::HasSubstr;

struct RouteChoice : ::testing::Test {
  AddressVector choose() const { return choose_route(near, far, wish, 10s); }
  std::string refusal() const {
    return test::message_of<Failure>([&] { choose(); });
  }
  void use_roce() {
    near.ports = {roce_port("mlx5_0", 0xc0000201)};
    far.ports = {roce_port("mlx5_0", 0xc0000202)};
  }

  Side near{"node01", {infiniband_port("mlx5_0", 11)}};
  Side far{"node02", {infiniband_port("mlx5_0", 22)}};
  RouteWish wish;
};

TEST_F(RouteChoice, StaysWithinBothPortsLimits) {
  DevicePort& old = far.ports[0];
  old.mtu = 2048;
  old.reads_served = 4;
  old.largest_message = 1 << 20;
  old.bytes_per_second = 4e9;
  const AddressVector route = choose();
  EXPECT_EQ(route.mtu, 2048U);
  EXPECT_EQ(route.reads_in_flight, 4);
  EXPECT_EQ(route.largest_message, 1U << 20);
  EXPECT_EQ(route.bytes_per_second, 4e9);
  wish.mtu = 4096;
  EXPECT_THAT(refusal(), HasSubstr("mlx5_0:1 has 4096, and the peer's mlx5_0:1 has 2048"));
}

TEST_F(RouteChoice, HasNoRateWhereOneEndsIsUnknown) {
  far.ports[0].bytes_per_second.reset();
  EXPECT_EQ(choose().bytes_per_second, std::nullopt);
}

TEST_F(RouteChoice, PrefersInfinibandThenTheFasterLinkThenTheSameName) {
  near.ports = {roce_port("mlx5_0", 0xc0000201), infiniband_port("mlx5_1", 1), infiniband_port("mlx5_3", 2)};
  far.ports = {roce_port("mlx5_0", 0xc0000202), infiniband_port("mlx5_1", 3), infiniband_port("mlx5_2", 4),
               infiniband_port("mlx5_3", 5)};
  near.ports[1].bytes_per_second = 12.5e9;
  EXPECT_EQ(choose().near.lid, 2);
  EXPECT_EQ(choose().far.lid, 5);
  wish.far.device = "mlx5_2";
  EXPECT_EQ(choose().far.lid, 4);
}

TEST_F(RouteChoice, TakesRoceV2OverIpv4UnlessTold) {
  use_roce();
  EXPECT_EQ(choose().near.gid.index, 3);
  EXPECT_EQ(to_string(choose().far.gid.bits), "192.0.2.2");
  wish.near.gid_index = 0;
  EXPECT_EQ(choose().far.gid.index, 0);  // the other end follows
}

TEST_F(RouteChoice, FindsTheRocePortOfTheSameNetwork) {
  near.ports = {roce_port("a", 0xc0000201)};
  far.ports = {roce_port("b", 0xc6336402), roce_port("c", 0xc0000202)};
  EXPECT_EQ(choose().far.port.device, "c");
  far.control_address = test::ipv4_gid(0xc6336402);
  EXPECT_EQ(choose().far.port.device, "b");
  near.control_address = test::ipv4_gid(0xc6336401);  // of an adapter that -C leaves out
  EXPECT_EQ(choose().far.port.device, "c");
}

TEST_F(RouteChoice, FindsAPartitionAtEachEndsOwnIndex) {
  near.ports[0].pkeys = {0x7fff, 0x0012, 0x8012};
  far.ports[0].pkeys = {0x7fff, 0, 0, 0x0012};
  const AddressVector route = choose();  // two limited members of the default partition cannot talk
  EXPECT_EQ(route.pkey, 0x8012);
  EXPECT_EQ(route.near.pkey_index, 2);
  EXPECT_EQ(route.far.pkey_index, 3);
  wish.pkey = 0xffff;
  EXPECT_THAT(refusal(), HasSubstr("cannot talk in partition 0xffff: mlx5_0:1 has 0x7fff 0x0012 0x8012"));
}

TEST_F(RouteChoice, TimesTheRetriesToEndWithinTheTimeout) {
  EXPECT_EQ(choose().ack_timeout, 16);  // 268 ms, up to four times that, seven times
  EXPECT_EQ(choose_route(near, far, wish, 100ms).ack_timeout, 9);
  EXPECT_EQ(choose_route(near, far, wish, 1h).ack_timeout, 20);
}

TEST_F(RouteChoice, ExplainsInfinibandAgainstEthernet) {
  far.ports = {roce_port("mlx5_2", 0xc0000202)};
  EXPECT_THAT(refusal(), HasSubstr("InfiniBand cannot talk to Ethernet: node01 has InfiniBand on mlx5_0:1, and node02 "
                                   "has Ethernet on mlx5_2:1"));
}

TEST_F(RouteChoice, ExplainsGidTypesAndSubnetsThatDiffer) {
  far.ports[0].gids[0].bits.prefix += 1;
  EXPECT_THAT(refusal(), HasSubstr("different subnets: node01 has prefix 0xfe80000000000000"));
  use_roce();
  wish.near.gid_index = 2;
  wish.far.gid_index = 3;
  EXPECT_THAT(refusal(), HasSubstr("no common GID type: node01 has RoCE v1 IPv4, and node02 has RoCE v2 IPv4"));
}

TEST_F(RouteChoice, TellsAMissingSubnetManagerFromAMissingCable) {
  far.ports[0].state = PortState::init;
  EXPECT_THAT(refusal(), HasSubstr("not active on node02: mlx5_0:1 is init; the link is up, but no subnet manager"));
  far.ports[0].state = PortState::down;
  EXPECT_THAT(refusal(), HasSubstr("mlx5_0:1 is down; check the cable"));
}

TEST_F(RouteChoice, ListsWhatThereIsInPlaceOfWhatWasAskedFor) {
  wish.near.gid_index = 7;
  EXPECT_EQ(refusal(), "no GID at index 7 on node01; mlx5_0:1 has 0 (fe80::b859:9f03:0:b, InfiniBand)");
  wish.near.device = "mlx4_0";
  EXPECT_EQ(refusal(), "no verbs device mlx4_0 on node01; it offers mlx5_0:1");
}

TEST_F(RouteChoice, ByAStrangerMustFitThePortsThatWereOffered) {
  const auto fits_after = [&](auto change) {
    AddressVector route = reversed(choose());
    change(route);
    return starts_at_one_of(route, far.ports);
  };
  EXPECT_TRUE(fits_after([](AddressVector&) {}));
  EXPECT_FALSE(fits_after([](AddressVector& route) { route.near.port.number = 2; }));
  EXPECT_FALSE(fits_after([](AddressVector& route) { route.near.gid.index = 1; }));
  EXPECT_FALSE(fits_after([](AddressVector& route) { route.near.pkey_index = 1; }));
  EXPECT_FALSE(fits_after([](AddressVector& route) { route.mtu = 1500; }));
  EXPECT_FALSE(fits_after([](AddressVector& route) { route.service_level = 16; }));
  EXPECT_FALSE(fits_after([](AddressVector& route) { route.reads_in_flight = 17; }));
  EXPECT_FALSE(fits_after([](AddressVector& route) { route.ack_timeout = 0; }));
}

}  // namespace
}  // namespace fabric_inspect::verbs
