#include "mad/port_choice.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/clusters.hpp"
#include "support/current_clusters.hpp"
#include "support/scratch.hpp"
#include "support/sim_rig.hpp"
#include "support/simulated_host.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::mad {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct PortFiles {
  std::string state = "4: ACTIVE";
  std::string physical_state = "5: LinkUp";
  std::string link_layer = "InfiniBand";
  std::string capabilities = "0xa651e848";
  std::string guid_end = {};
  bool has_mad_device = true;
};

const PortFiles kDown{.state = "1: DOWN", .physical_state = "2: Polling"};
const PortFiles kRoce{.link_layer = "Ethernet"};

class PortChoiceTest : public testing::Test {
 protected:
  void add(const std::string& adapter, const PortFiles& port = {}, const std::string& number = "1") {
    const std::string folder = "class/infiniband/" + adapter + "/ports/" + number + "/";
    const std::string serial = std::to_string(1000 + ports_++);
    sysfs_.write("class/infiniband/" + adapter + "/node_type", "1: CA\n");
    sysfs_.write(folder + "state", port.state);
    sysfs_.write(folder + "phys_state", port.physical_state);
    sysfs_.write(folder + "link_layer", port.link_layer);
    sysfs_.write(folder + "cap_mask", port.capabilities);
    sysfs_.write(folder + "gids/0",
                 "fe80:0000:0000:0000:0002:c903:0000:" + (port.guid_end.empty() ? serial : port.guid_end));
    if (!port.has_mad_device) return;
    sysfs_.write("class/infiniband_mad/abi_version", "5\n");
    sysfs_.write("class/infiniband_mad/umad" + serial + "/ibdev", adapter);
    sysfs_.write("class/infiniband_mad/umad" + serial + "/port", number);
  }

  PortChoice choose(const PortWish& wish = {}) const {
    return choose_port(host::read_local_adapters(sysfs_.path()), host::has_mad_interface(sysfs_.path()), wish);
  }
  std::string refusal(const PortWish& wish = {}) const {
    return test::message_of<AccessError>([&] { choose(wish); });
  }

  test::Scratch sysfs_;
  unsigned ports_ = 0;
};

TEST_F(PortChoiceTest, PassesOverRoceBrokenAndUnconfiguredPorts) {
  add("mlx5_0", kRoce);
  add("mlx5_1", kDown);
  add("mlx5_2", {.state = "2: INIT"});
  EXPECT_EQ(choose().smi.label(), "mlx5_2 port 1");
  add("mlx5_10", kDown);
  add("mlx5_10", {}, "2");
  EXPECT_EQ(choose().smi.label(), "mlx5_10 port 2");
  EXPECT_EQ(choose({"mlx5_2"}).smi.label(), "mlx5_2 port 1");
}

TEST_F(PortChoiceTest, PassesOverOmniPathAndTheNvlinkBridgeUnlessItIsNamed) {
  add("hfi1_0");
  add("mlx5_0");
  sysfs_.write("class/infiniband/mlx5_0/device/vpd", std::string("\x82\0SMDL=SW_MNG", 13));
  add("mlx5_4", kDown);
  EXPECT_THAT(refusal(), HasSubstr("mlx5_4 port 1 is down"));
  add("mlx5_5");
  EXPECT_EQ(choose().smi.label(), "mlx5_5 port 1");
  EXPECT_EQ(choose({"mlx5_0"}).smi.label(), "mlx5_0 port 1");
}

TEST_F(PortChoiceTest, PairsSeparateSmiAndGsiDevices) {
  add("mlx5_0", {.capabilities = "0xa651ec48", .guid_end = "beef"});
  add("smi0", {.state = "1: DOWN", .physical_state = "2: Polling", .guid_end = "beef"});
  add("smi0", {.guid_end = "beef"}, "2");
  for (const PortWish& wish : {PortWish{}, PortWish{"mlx5_0"}, PortWish{"smi0"}}) {
    EXPECT_EQ(choose(wish).smi.label(), "smi0 port 2");
    EXPECT_EQ(choose(wish).gsi.label(), "mlx5_0 port 1");
  }
}

TEST_F(PortChoiceTest, WithoutAnAdapterPointsToTheOtherSources) {
  EXPECT_THAT(refusal(), AllOf(HasSubstr("no InfiniBand adapter"), HasSubstr("--demo"), HasSubstr("--from")));
}

TEST_F(PortChoiceTest, NamesTheMissingModule) {
  add("mlx5_0", {.has_mad_device = false});
  EXPECT_THAT(refusal(), HasSubstr("modprobe ib_umad"));
}

TEST_F(PortChoiceTest, ExplainsThePortThatComesClosest) {
  add("mlx5_0", kRoce);
  EXPECT_THAT(refusal(), HasSubstr("mlx5_0 port 1 is an Ethernet (RoCE) port"));
  add("mlx5_1");
  sysfs_.write("class/infiniband/mlx5_1/device/physfn/vendor", "0x15b3");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("mlx5_1 port 1 is a virtual function"), HasSubstr("hypervisor")));
  add("mlx5_2", kDown);
  EXPECT_THAT(refusal(), AllOf(HasSubstr("mlx5_2 port 1 is down (polling)"), HasSubstr("cable")));
}

TEST_F(PortChoiceTest, KnowsAGuestsVirtualFunctionByItsCapabilities) {
  add("mlx5_0", {.capabilities = "0xa651ec48"});
  EXPECT_THAT(refusal(), HasSubstr("virtual function"));
}

TEST_F(PortChoiceTest, NeverSwapsANamedPortForABetterOne) {
  add("mlx5_0");
  add("mlx5_1", kDown);
  EXPECT_THAT(refusal({"mlx5_1"}), HasSubstr("is down"));
  EXPECT_THAT(refusal({"mlx4_0"}), AllOf(HasSubstr("no adapter called 'mlx4_0'"), HasSubstr("mlx5_0, mlx5_1")));
  EXPECT_THAT(refusal({"mlx5_0", 2}), HasSubstr("no port 2 on mlx5_0"));
}

TEST_F(PortChoiceTest, KeepsToItsPortThroughAReloadThatRenamesIt) {
  add("mlx5_0", {.guid_end = "aaaa"});
  const PortChoice first = choose();
  const auto again = [&] {
    return choose_same_port(host::read_local_adapters(sysfs_.path()), true, first).smi.label();
  };
  add("mlx5_0", {.guid_end = "bbbb"});
  EXPECT_THAT(test::message_of<AccessError>(again), HasSubstr("mlx5_0 port 1 is gone"));
  add("mlx5_1", {.state = "1: DOWN", .physical_state = "2: Polling", .guid_end = "aaaa"});
  EXPECT_THAT(test::message_of<AccessError>(again), HasSubstr("mlx5_1 port 1 is down"));
  add("mlx5_1", {.guid_end = "aaaa"});
  EXPECT_EQ(again(), "mlx5_1 port 1");
}

TEST(PortsOfAHost, LeadToItsSeveralFabricsAndPlanes) {
  test::SimRig planar(sim::planar_cluster()), split(sim::split_cluster());
  sim::Host host;
  host.attach(planar.subnet);
  host.attach(split.subnet);
  const PortChoice choice = choose_port(host.adapters(), true, {"smi0", 3});
  EXPECT_EQ(choice.gsi.label(), "mlx5_0 port 1");
  EXPECT_EQ(choose_same_port(host.adapters(), true, choice).smi.label(), "smi0 port 3");
  EXPECT_TRUE(host.open("smi0", 3).value().serves_smps);

  std::vector<std::string> others;
  for (const ChosenPort& port : ports_elsewhere(host.adapters(), planar.walk())) others.push_back(port.label());
  EXPECT_THAT(others, testing::ElementsAre("mlx5_1 port 1"))
      << "the walk reaches every plane by the links inside the switch";
}

}  // namespace
}  // namespace fabric_inspect::mad
