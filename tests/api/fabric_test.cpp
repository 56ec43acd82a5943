#include <fabric-inspect/fabric.hpp>
#include <gmock/gmock.h>

#include <sstream>

#include "saved/small_run.hpp"
#include "support/scratch.hpp"

namespace fabric_inspect::v1 {
namespace {

TEST(PublicFabric, WalksSavesAndOpensAgain) {
  const Fabric walked =
      Fabric::walk({.counters = true, .firmware = true, .demo = true, .hosts = "gpu[06-07]", .rail = "mlx5_3"});
  std::ostringstream snapshot;
  walked.write_json(snapshot);
  const test::Scratch scratch;
  const Fabric fabric = Fabric::open(scratch.write("saved.json", snapshot.str()));

  ASSERT_EQ(fabric.nodes().size(), 3U);
  EXPECT_TRUE(fabric.is_complete());
  const Node& adapter = fabric.nodes().back();
  EXPECT_EQ(adapter.host, "gpu07");
  EXPECT_EQ(adapter.firmware_version, "28.39.1002");
  EXPECT_EQ(fabric.find(adapter.guid), &adapter);
  EXPECT_EQ(fabric.find(1), nullptr);

  const Port& port = adapter.ports.at(0);
  EXPECT_EQ(port.width, "2x");
  EXPECT_EQ(port.bytes_per_second, 25e9);
  EXPECT_TRUE(port.counters.at("symbol_errors").is_error);
  EXPECT_EQ(fabric.node(port.peer.value()).name, "rail3");
  EXPECT_EQ(fabric.port(port.peer.value()).number, 7U);
  EXPECT_THROW(fabric.port({port.peer->node, 1}), std::out_of_range);
}

TEST(PublicFabric, OpensAFolderOfIbdiagnet) {
  const test::Scratch scratch;
  scratch.write(
      "run/ibdiagnet2.db_csv",
      std::string(saved::kDatabase) + "START_PM_INFO\nNodeGUID,PortNumber,PortRcvErrors\n0xb1,1,7\nEND_PM_INFO\n");
  const Fabric fabric = Fabric::open(scratch.path());
  ASSERT_EQ(fabric.nodes().size(), 4U);
  EXPECT_EQ(fabric.find(0xb1)->ports.at(0).counters.at("rcv_errors").value, 7U);
}

TEST(PublicFabric, ThrowsItsOwnErrors) {
  EXPECT_THROW(Fabric::open("/nonexistent"), InputError);
  EXPECT_THROW(Fabric::walk({.demo = true, .hosts = "gpu[2-"}), InputError);
  EXPECT_THROW(Fabric::walk({.demo = true, .timeout = {}}), InputError);
  EXPECT_THROW(Fabric::walk({.ca = "no_such_adapter"}), AccessError);
}

TEST(PublicRates, AreInBytesAndUnknownAcrossAResetOrSaturation) {
  const auto reading = [](int second, Counter counter) {
    return Port{.counters = {{"tx_data", counter}},
                .counters_read_at = std::chrono::system_clock::time_point(std::chrono::seconds(second))};
  };
  EXPECT_EQ(per_second(reading(1, {100}), reading(3, {600}), "tx_data"), 1000);
  EXPECT_EQ(per_second(reading(1, {100}), reading(3, {99}), "tx_data"), std::nullopt);
  EXPECT_EQ(per_second(reading(1, {100}), reading(3, {600, true}), "tx_data"), std::nullopt);
  EXPECT_EQ(per_second(reading(1, {100}), reading(1, {600}), "tx_data"), std::nullopt);
  EXPECT_EQ(per_second(reading(1, {100}), reading(3, {600}), "rx_data"), std::nullopt);
}

}  // namespace
}  // namespace fabric_inspect::v1
