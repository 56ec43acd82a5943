#include <fmt/format.h>

#include "checks/check_rig.hpp"
#include "model/partition.hpp"
#include "sim/clusters.hpp"

namespace fabric_inspect::test {
namespace {

using Subnet = CheckRig;

TEST_F(Subnet, APortThatWasNeverConfigured) {
  edit_both_ends(at("a1", 6), [](LinkEnd& link) { link.state = PortState::init; });
  port(at("gpu06 mlx5_1")).address.edit().lid.reset();
  EXPECT_THAT(findings(), ElementsAre("error port-not-active: gpu06 mlx5_1 port 1 <-> a1 port 6 is up but has no LID"));
}

TEST_F(Subnet, ASilentAdapterIsNotAlsoMissing) {
  behaviour("gpu10 mlx5_3").is_silent = true;
  EXPECT_THAT(findings(), ElementsAre("error node-silent: the node behind b3 port 2 does not answer"));
  EXPECT_THAT(first_fault().evidence, HasSubstr("also host-missing: gpu10 lacks mlx5_3"));
}

TEST_F(Subnet, ASilentSpineIsOneFinding) {
  behaviour("spine2").is_silent = true;
  EXPECT_THAT(findings(),
              ElementsAre("error node-silent: 16 uplinks lead to a switch that does not answer: a[0-3],b[0-3]"));
}

TEST_F(Subnet, ASilentLeafIsOneErrorAndASilentHostAnother) {
  behaviour("b2").is_silent = behaviour("gpu09 mlx5_3").is_silent = true;
  EXPECT_THAT(findings(),
              ElementsAre("error node-silent: 4 links lead down to a switch that does not answer: spine[1-2]",
                          "error node-silent: the node behind b3 port 1 does not answer",
                          "note host-missing: 8 hosts lack mlx5_2: gpu[09-16]"));
}

TEST_F(Subnet, WithoutAManagerUnconfiguredPortsAreNotBlamed) {
  Fabric& fabric = rig.subnet.edit();
  fabric.managers->clear();
  for (Node& each : fabric.nodes) {
    for (Port& end : each.ports) {
      end.address.edit().lid = end.address.edit().sm_lid = std::nullopt;
      end.address.edit().capabilities->mask &= ~capability::kIsSm;
      if (end.peer) end.link.edit().state = PortState::init;
    }
  }
  EXPECT_THAT(findings(), ElementsAre("error subnet-manager: the subnet has no master subnet manager"));
}

TEST_F(Subnet, TwoMastersConcernEveryJobAndAStandbyNobody) {
  port(at("gpu16 mlx5_0")).address.edit().capabilities->mask |= capability::kIsSm;
  rig.subnet.edit().managers->push_back({at("gpu16 mlx5_0"), ManagerState::standby, 3, 1});
  EXPECT_THAT(findings(), IsEmpty());
  rig.subnet.edit().managers->back().state = ManagerState::master;
  EXPECT_THAT(findings({"gpu01", "gpu02"}), ElementsAre("error subnet-manager: 2 subnet managers are master at once"));
  EXPECT_EQ(first_fault().evidence, "admin mlx5_0 (master, priority 15), gpu16 mlx5_0 (master, priority 3)");
}

TEST_F(Subnet, ADuplicateGuid) {
  node("gpu12 mlx5_1").id = {node("gpu03 mlx5_0").id.guid, 1};
  port(at("gpu12 mlx5_1")).address.edit().port_guid = node("gpu03 mlx5_0").id.guid;
  EXPECT_THAT(findings(), ElementsAre("error duplicate-guid: gpu03 mlx5_0 and gpu12 mlx5_1 share the node GUID "
                                      "0x0002c90300001400"));
}

TEST_F(Subnet, ADuplicateLidIsNotAlsoABrokenRoute) {
  port(at("gpu12 mlx5_1")).address.edit().lid = node("gpu03 mlx5_0").lid();
  EXPECT_THAT(findings(), ElementsAre("error duplicate-lid: gpu03 mlx5_0 and gpu12 mlx5_1 share LID 20"));
}

TEST_F(Subnet, TheCountersAtASharedLidBlameNoSoundCable) {
  port(at("gpu12 mlx5_1")).address.edit().lid = node("gpu03 mlx5_0").lid();
  set_rising(at("gpu12 mlx5_1"), Counter::symbol_errors, 500);
  EXPECT_THAT(findings(), testing::Not(testing::Contains(HasSubstr("a0 port 3"))));
}

TEST_F(Subnet, AHostInstalledUnderTheNameOfAnotherIsOneFinding) {
  for (int rail = 0; rail < 4; ++rail) {
    node(fmt::format("gpu12 mlx5_{}", rail)).description = fmt::format("gpu03 mlx5_{}", rail);
  }
  EXPECT_THAT(findings(), ElementsAre("warning duplicate-description: 4 names are in use more than once: gpu03"));
}

TEST_F(Subnet, FactoryDescriptionsAreOneNote) {
  for (int rail = 0; rail < 4; ++rail) {
    node(fmt::format("gpu12 mlx5_{}", rail)).description = "MT4123 ConnectX6 Mellanox Technologies";
  }
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("note duplicate-description: 4 nodes have a factory description")));
  EXPECT_THAT(findings({"gpu11", "gpu12"}), ElementsAre("warning host-missing: gpu12 is not found by name"));
}

TEST_F(Subnet, AMissingUplink) {
  unplug(at("a3", 35));
  EXPECT_THAT(findings(), ElementsAre("warning uplinks-uneven: a3 has 3 uplinks of 4: a cable is missing to spine2"));
  EXPECT_EQ(first_fault().place.port, 35);
}

TEST_F(Subnet, SwappedRails) {
  swap_cables(at("gpu11 mlx5_1"), at("gpu11 mlx5_2"));
  EXPECT_THAT(findings(), ElementsAre("warning rail-miswired: mlx5_1 and mlx5_2 of gpu11 are swapped"));
}

TEST_F(Subnet, MixedFirmwareUnderOnePsidOnly) {
  node("gpu02 mlx5_0").firmware.edit().version = node("gpu07 mlx5_3").firmware.edit().version = {20, 31, 1014};
  node("admin mlx5_0").firmware.edit().psid = "DEL0000000013";
  node("admin mlx5_0").firmware.edit().version = {20, 28, 1002};
  EXPECT_THAT(findings(), ElementsAre("warning firmware-mixed: 2 ConnectX-6 devices (MT_0000000223) run firmware "
                                      "20.31.1014, not 20.39.1002: gpu[02,07]"));
  EXPECT_THAT(findings({"gpu03", "gpu04"}), IsEmpty());
}

TEST_F(Subnet, FirmwareThatWasNotToldIsNotPassedOverInSilence) {
  behaviour("b1").ignored_class = mad::Class::vendor;
  EXPECT_THAT(findings(), ElementsAre("note firmware-mixed: b1 does not tell its firmware"));
}

TEST_F(Subnet, AHostThatLacksAnAdapter) {
  unplug(at("gpu05 mlx5_2"));
  EXPECT_THAT(findings(), ElementsAre("warning host-missing: gpu05 lacks mlx5_2"));
  EXPECT_THAT(first_fault().evidence, HasSubstr("it belongs on a2 port 5"));
}

TEST_F(Subnet, HostsThatAllLackOneRailAreOneFinding) {
  for (PortNumber uplink = 33; uplink <= 36; ++uplink) unplug(at("b2", uplink));
  EXPECT_THAT(findings(), ElementsAre("warning host-missing: 8 hosts lack mlx5_2: gpu[09-16]"));
}

TEST_F(Subnet, NamedHostsThatAreAbsent) {
  EXPECT_THAT(findings({"gpu16", "gpu17", "gpu18"}),
              ElementsAre("error host-missing: 2 hosts are not on the fabric: gpu[17-18]"));
  EXPECT_THAT(findings({"gpu17"}), ElementsAre("error host-missing: gpu17 is not on the fabric"));
}

TEST_F(Subnet, TenantsAreKeptApartOnPurposeButAJobIsNot) {
  for (Node& each : rig.subnet.edit().nodes) {
    if (!each.label().starts_with("gpu")) continue;
    each.ports[0].extras.edit().partitions =
        std::vector{PartitionKey{0x7FFF}, each.label() < "gpu09" ? PartitionKey{0x8001} : PartitionKey{0x8002}};
  }
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(findings({"gpu01", "gpu02"}), IsEmpty());
  EXPECT_THAT(findings({"gpu01", "gpu02", "gpu09"}),
              ElementsAre("error partition-mismatch: gpu09 has no partition in which it can talk to gpu[01-02]"));
  port(at("gpu04 mlx5_1")).extras.edit().partitions = std::vector{PartitionKey{0x7FFF}};
  EXPECT_THAT(findings(), ElementsAre("warning partition-mismatch: gpu04 mlx5_1 port 1 has no partition in which it "
                                      "can talk to another host"));
}

TEST(HealthyFatTrees, GiveNoFindingAtAll) {
  for (const unsigned hosts : {2, 40, 41, 130, 830}) {
    EXPECT_THAT(lines_of(checks::diagnose(sim::fat_tree(hosts))), IsEmpty()) << hosts;
  }
}

}  // namespace
}  // namespace fabric_inspect::test
