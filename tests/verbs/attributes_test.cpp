#include "verbs/attributes.hpp"

#include <gmock/gmock.h>

#include "support/verbs_ports.hpp"

namespace fabric_inspect::verbs {
namespace {

using ::testing::ElementsAre;

struct Attributes : ::testing::Test {
  std::array<Transition, 3> steps() const {
    const AddressVector route = choose_route({"a", {near}}, {"b", {far}}, wish, std::chrono::seconds(10));
    return transitions(route, {.queue_pair = 0x111, .first_sequence_number = 0xaa123456},
                       {.queue_pair = 0x222, .first_sequence_number = 0xbb654321});
  }
  ibv_ah_attr address() const { return steps()[1].attributes.ah_attr; }

  DevicePort near = test::infiniband_port("mlx5_0", 11);
  DevicePort far = test::infiniband_port("mlx5_0", 0xbffe);
  RouteWish wish;
};

TEST_F(Attributes, CarryATrafficClassInAGlobalHeader) {
  wish.traffic_class = 104;
  EXPECT_EQ(address().is_global, 1);
  EXPECT_EQ(address().grh.traffic_class, 104);
}

TEST_F(Attributes, OnInfinibandGoByLidWithoutAGlobalHeader) {
  near.name.number = 2;
  near.pkeys = {0xffff, 0x8012};
  far.pkeys = {0xffff, 0x8001, 0x8012};
  wish = {.service_level = 5, .pkey = 0x12};
  EXPECT_EQ(address().dlid, 0xbffe);
  EXPECT_EQ(address().is_global, 0);
  EXPECT_EQ(address().sl, 5);
  EXPECT_EQ(address().port_num, 2);
  EXPECT_EQ(steps()[0].attributes.port_num, 2);
  EXPECT_EQ(steps()[0].attributes.pkey_index, 1);
}

TEST_F(Attributes, OfAVirtualFunctionHaveBothTheLidAndTheGid) {
  far.needs_global_route = true;
  const ibv_ah_attr vector = address();
  EXPECT_EQ(vector.dlid, 0xbffe);
  EXPECT_EQ(vector.is_global, 1);
  EXPECT_EQ(vector.grh.hop_limit, 1);
  EXPECT_THAT(vector.grh.dgid.raw, ElementsAre(0xfe, 0x80, 0, 0, 0, 0, 0, 0, 0xb8, 0x59, 0x9f, 3, 0, 0, 0xbf, 0xfe));
}

TEST_F(Attributes, OnRoceGoByGidAndCanCrossRouters) {
  near = test::roce_port("mlx5_0", 0xc0000201);
  far = test::roce_port("mlx5_0", 0xc6336407);
  far.gids[3].index = 9;
  const ibv_ah_attr vector = address();
  EXPECT_EQ(vector.dlid, 0);
  EXPECT_EQ(vector.is_global, 1);
  EXPECT_EQ(vector.grh.sgid_index, 3);
  EXPECT_EQ(vector.grh.hop_limit, 64);
  EXPECT_THAT(vector.grh.dgid.raw, ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 198, 51, 100, 7));
}

TEST_F(Attributes, EncodeEveryMtu) {
  for (const auto& [bytes, code] : {std::pair{256, IBV_MTU_256},
                                    {512, IBV_MTU_512},
                                    {1024, IBV_MTU_1024},
                                    {2048, IBV_MTU_2048},
                                    {4096, IBV_MTU_4096}}) {
    wish.mtu = bytes;
    EXPECT_EQ(steps()[1].attributes.path_mtu, code);
  }
}

TEST_F(Attributes, ReceiveFromThePeersNumberAndSendFromTheirOwn) {
  far.reads_issued = 8;
  const auto [init, receive, send] = steps();
  EXPECT_EQ(receive.attributes.dest_qp_num, 0x222U);
  EXPECT_EQ(receive.attributes.rq_psn, 0x654321U);
  EXPECT_EQ(send.attributes.sq_psn, 0x123456U);
  EXPECT_EQ(receive.attributes.max_dest_rd_atomic, 8);
  EXPECT_EQ(send.attributes.max_rd_atomic, 8);
}

TEST_F(Attributes, NeverRetryForEver) {
  const ibv_qp_attr send = steps()[2].attributes;
  EXPECT_EQ(send.timeout, 16);
  EXPECT_LT(send.retry_cnt, 7);
  EXPECT_LT(send.rnr_retry, 7);
}

}  // namespace
}  // namespace fabric_inspect::verbs
