#include <gmock/gmock.h>

#include <numeric>
#include <sstream>

#include "base/error.hpp"
#include "firmware/burn/burn_check.hpp"
#include "firmware/burn/burn_json.hpp"
#include "firmware/groups.hpp"
#include "support/fabric_builder.hpp"
#include "support/property.hpp"
#include "support/sim_rig.hpp"
#include "support/thrown.hpp"
#include "survey/readings.hpp"
#include "topology/targets.hpp"

namespace fabric_inspect::firmware {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(FirmwareVersions, CompareAsNumbersExceptOnConnectIb) {
  EXPECT_TRUE(is_newer({2, 10, 700}, {2, 9, 1000}));
  EXPECT_TRUE(is_newer({27, 2010, 1}, {27, 99, 9999}));
  EXPECT_FALSE(is_newer({9, 2, 8000}, {9, 2, 8000}));
  EXPECT_TRUE(is_newer({10, 100, 6440}, {10, 10, 5056}));
  EXPECT_TRUE(is_newer({10, 12, 780}, {10, 100, 6440}));
  EXPECT_FALSE(is_newer({10, 100, 6440}, {10, 16, 1200}));
}

std::vector<FirmwareGroup> groups_of(const std::vector<Firmware>& running) {
  test::FabricBuilder builder;
  for (const Firmware& firmware : running) builder.fabric.nodes[builder.add_adapter("n")].firmware = firmware;
  builder.add_adapter("silent");
  return group_by_firmware(builder.fabric.nodes);
}

TEST(FirmwareGroups, PutTheUsualVersionFirstAndOfEqualsTheNewest) {
  const auto groups = groups_of({{{20, 1, 0}, "A"}, {{20, 2, 0}, "A"}, {{20, 3, 0}, "A"}, {{20, 1, 0}, "A"}});
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_TRUE(groups[0].is_mixed());
  EXPECT_THAT(groups[0].versions[0].nodes, ElementsAre(0, 3));
  EXPECT_THAT(groups[0].versions[1].nodes, ElementsAre(2));
}

TEST(FirmwareGroups, AreNotMixedAcrossPsidsOrWithoutOne) {
  const auto groups = groups_of({{{20, 1, 0}, "A"}, {{20, 2, 0}, "B"}, {{20, 3, 0}, ""}, {{20, 4, 0}, ""}});
  ASSERT_EQ(groups.size(), 3U);
  for (const FirmwareGroup& group : groups) EXPECT_FALSE(group.is_mixed());
}

std::vector<NodeIndex> every_node(const Fabric& fabric) {
  std::vector<NodeIndex> all(fabric.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

constexpr Chip kQuantumChip{0x24D};

FirmwareImage image_of(const std::string& psid, std::uint32_t minor, Chip chip = kQuantumChip,
                       std::optional<ImageCause> cause = {}) {
  return {.file = psid + "-" + std::to_string(minor),
          .format = ImageFormat::fs4,
          .cause = cause,
          .version = FirmwareVersion{27, minor, 0},
          .psid = psid,
          .chips = {chip}};
}

/// node1 - leaf1 - leaf2 - node2. The leaves are Quantum switches of PSID "A" at 27.9.0.
class Burns : public testing::Test {
 protected:
  Burns() {
    test::FabricBuilder builder;
    for (const char* name : {"leaf1", "leaf2"}) {
      builder.fabric.nodes[builder.add_switch(name)].firmware = Firmware{{27, 9, 0}, "A"};
    }
    builder.cable(0, 1);
    builder.cable(builder.add_adapter("node1 mlx5_0"), 0);
    builder.cable(builder.add_adapter("node2 mlx5_0"), 1);
    fabric = builder.build();
  }

  BurnPlan plan(std::vector<FirmwareImage> images, const BurnOptions& options = {}) const {
    return plan_burns(fabric, std::vector<NodeIndex>{0, 1}, std::move(images), options);
  }
  PlannedDevice leaf1(std::vector<FirmwareImage> images, const BurnOptions& options = {}) const {
    return plan(std::move(images), options).devices[0];
  }

  /// Plans, saves and reads the plan, and gives the leaves their new firmware.
  BurnPlan carry_out() {
    std::ostringstream saved;
    write_plan_json(saved, plan({image_of("A", 10)}));
    for (const NodeIndex leaf : {0, 1}) fabric.nodes[leaf].firmware.edit().version = {27, 10, 0};
    return read_plan_json(json::Document(saved.str(), "plan"));
  }
  std::vector<std::string_view> shortfalls(const BurnPlan& done, std::optional<std::size_t> wave = {}) const {
    std::vector<std::string_view> kinds;
    for (const Shortfall& shortfall : check_burns(done, wave, fabric).shortfalls) kinds.push_back(word(shortfall.kind));
    return kinds;
  }

  Fabric fabric;
};

TEST_F(Burns, TakeTheNewestUndamagedImage) {
  const auto damaged = image_of("A", 12, kQuantumChip, ImageCause::bad_checksum);
  EXPECT_EQ(leaf1({image_of("A", 9), image_of("A", 10), damaged, image_of("B", 13)}).image, 1U);
  EXPECT_EQ(leaf1({image_of("A", 9), image_of("A", 8)}).action, BurnAction::current);
  EXPECT_EQ(leaf1({damaged}).action, BurnAction::no_image);
  EXPECT_EQ(leaf1({damaged}).detail, "A-12 has its PSID, but is damaged");
}

TEST_F(Burns, TakeAnImageThatLooksEncryptedOnlyAsTheLastResort) {
  constexpr Chip quantum2{0x257};
  for (const NodeIndex leaf : {0, 1}) fabric.nodes[leaf].firmware.edit().hardware_id = quantum2.hardware_id;
  const auto encrypted = image_of("A", 11, quantum2, ImageCause::encrypted);
  const BurnPlan both = plan({encrypted, image_of("A", 10, quantum2)});
  EXPECT_EQ(both.devices[0].image, 1U);
  EXPECT_THAT(both.notes, testing::Contains(HasSubstr("A-11 has the newer 27.11.0000, but is encrypted or damaged")));
  EXPECT_EQ(leaf1({encrypted}).action, BurnAction::burn);
  EXPECT_THAT(plan({encrypted}).notes, testing::Contains(HasSubstr("A-11 is encrypted or damaged")));
}

TEST_F(Burns, NeverTakeOneForAChipWithoutEncryption) {
  const PlannedDevice device = leaf1({image_of("A", 10, kQuantumChip, ImageCause::encrypted)});
  EXPECT_EQ(device.action, BurnAction::no_image);
  EXPECT_THAT(device.detail, HasSubstr("Quantum has no encrypted images"));
}

TEST_F(Burns, LeaveOutADowngradeUnlessItIsAllowed) {
  EXPECT_EQ(leaf1({image_of("A", 8)}).action, BurnAction::downgrade);
  EXPECT_TRUE(plan({image_of("A", 8)}).waves.empty());
  EXPECT_EQ(leaf1({image_of("A", 8)}, {.allow_downgrade = true}).action, BurnAction::burn);
}

TEST_F(Burns, NeedTheChipAndItsRevision) {
  EXPECT_THAT(leaf1({image_of("A", 10, {0x257})}).detail, HasSubstr("another chip or revision (Quantum-2)"));
  fabric.nodes[0].firmware.edit().hardware_revision = 0xA1;
  EXPECT_EQ(leaf1({image_of("A", 10)}).action, BurnAction::no_image);
  EXPECT_EQ(leaf1({image_of("A", 10, {0x24D, 1})}).action, BurnAction::burn);
}

TEST_F(Burns, GoByTheReportedChipOfAnUnknownModel) {
  fabric.nodes[0].device_id = 0xD2FF;
  EXPECT_EQ(leaf1({image_of("A", 10, {0x2FF})}).action, BurnAction::no_image);
  fabric.nodes[0].firmware.edit().hardware_id = 0x2FF;
  EXPECT_EQ(leaf1({image_of("A", 10, {0x2FF})}).action, BurnAction::burn);
}

TEST_F(Burns, NameBothPsidsForAnOemBoard) {
  const PlannedDevice device = leaf1({image_of("MT_1", 10), image_of("MT_2", 10, {0x257})});
  EXPECT_EQ(device.action, BurnAction::no_image);
  EXPECT_THAT(device.other_psids, ElementsAre("MT_1"));
  EXPECT_THAT(device.detail, HasSubstr("its PSID is A; the images for this chip are for MT_1"));
}

TEST_F(Burns, SayWhoseImageToLookFor) {
  for (const auto& [psid, advice] : {std::pair{"HP_0280210019", "look for HPE's image"},
                                     {"SM_2121000001000", "look for Supermicro's image"},
                                     {"MT_2", "look for NVIDIA's image"},
                                     {"XYZ0000000001", "look for its seller's image"}}) {
    fabric.nodes[0].firmware.edit().psid = psid;
    EXPECT_THAT(leaf1({image_of("MT_1", 10)}).detail, testing::EndsWith(advice + std::string(" with that PSID")));
  }
}

TEST_F(Burns, LeaveTheAdaptersOfAKeepUpGroupToTheOperator) {
  for (const NodeIndex adapter : {2, 3}) fabric.nodes[adapter].firmware = Firmware{.psid = "B", .hardware_id = 0x20F};
  const BurnOptions options{.limits = {.keep_up = {find_keep_up_group(fabric, {"node1", "node2"})}}};
  EXPECT_THAT(plan_burns(fabric, every_node(fabric), {image_of("B", 1, {0x20F})}, options).notes,
              ElementsAre("Reset the adapters of node[1-2] one host at a time."));
}

TEST_F(Burns, SpareEveryChipOfAManagedSystem) {
  fabric.nodes[1].managed = true;
  EXPECT_EQ(leaf1({image_of("A", 10)}).action, BurnAction::burn);
  fabric.nodes[1].system_guid = fabric.nodes[0].system_guid;
  EXPECT_EQ(leaf1({image_of("A", 10)}).action, BurnAction::managed);
  fabric.nodes[0].system_guid = fabric.nodes[1].system_guid = Guid{0};
  EXPECT_EQ(leaf1({image_of("A", 10)}).action, BurnAction::burn);
}

TEST_F(Burns, SpareASwitchInDoubt) {
  fabric.nodes[0].managed.reset();
  EXPECT_EQ(leaf1({image_of("A", 10)}).cause, Cause::node_incomplete);
  fabric.nodes[1].id = {fabric.nodes[0].id.guid, 1};
  EXPECT_EQ(leaf1({image_of("A", 10)}).cause, Cause::duplicate_guid);
  EXPECT_FALSE(plan({}).is_complete);
}

TEST_F(Burns, GetNoWavesFromAPartOfTheFabricUnlessTheOperatorInsists) {
  fabric.gaps.emplace_back();
  EXPECT_TRUE(plan({image_of("A", 10)}).waves.empty());
  EXPECT_EQ(plan({image_of("A", 10)}, {.allow_gaps = true}).waves.size(), 2U);
  fabric.gaps.clear();
  fabric.nodes[1].ports.pop_back();
  EXPECT_TRUE(plan({image_of("A", 10)}).has_waves_withheld);
}

TEST_F(Burns, NeverGetAnImageOfAnotherPsidOrChipOrADamagedOne) {
  const std::vector<std::string> psids{"MT_0000000063", "MT_000000006", "mt_0000000063", "MT_00000000630", "DEL63", ""};
  unsigned burns = 0;
  test::for_seeds(300, [&](test::Dice& dice) {
    const Firmware running{{27, dice.between(8, 12), 0}, dice.pick(psids)};
    fabric.nodes[0].firmware = running;
    std::vector<FirmwareImage> images(dice.between(0, 12));
    std::uint32_t newest = 0;
    for (FirmwareImage& image : images) {
      const bool fits = dice.chance(80), is_intact = dice.chance(80);
      image = image_of(dice.pick(psids), dice.between(8, 12), fits ? kQuantumChip : Chip{0x20F});
      if (!is_intact) image.cause = ImageCause::truncated;
      const bool qualifies = fits && is_intact && image.psid == running.psid && !running.psid.empty();
      if (qualifies) newest = std::max(newest, image.version->minor);
    }
    const PlannedDevice device = leaf1(images);
    ASSERT_EQ(device.is_burnt(), newest > running.version.minor);
    if (!device.image) return;
    const FirmwareImage& image = images[*device.image];
    EXPECT_EQ(image.psid, running.psid);
    EXPECT_EQ(image.version->minor, newest);
    EXPECT_TRUE(image.chips[0] == kQuantumChip && !image.cause);
    ++burns;
  });
  EXPECT_GT(burns, 50U);
}

TEST_F(Burns, AreVerifiedByVersionAndPsid) {
  const BurnPlan done = carry_out();
  EXPECT_THAT(shortfalls(done), ElementsAre());
  fabric.nodes[0].firmware.edit().version = {27, 9, 0};
  EXPECT_THAT(check_burns(done, {}, fabric).shortfalls.at(0).summary, HasSubstr("may only be awaiting a reboot"));
  EXPECT_THAT(shortfalls(done, 1), ElementsAre());
  EXPECT_THAT(shortfalls(done, 2), ElementsAre("old_version"));
  fabric.nodes[0].firmware.edit().version = {27, 11, 0};
  fabric.nodes[1].firmware.edit().psid = "B";
  EXPECT_THAT(shortfalls(done), ElementsAre("other_version", "other_psid"));
  fabric.nodes[0].firmware = {};
  EXPECT_THAT(shortfalls(done, 2), ElementsAre("version_unknown"));
  EXPECT_EQ(test::message_of<InputError>([&] { shortfalls(done, 3); }), "there is no wave 3: the plan has 2 waves");
}

TEST_F(Burns, AreVerifiedByEveryLink) {
  const BurnPlan done = carry_out();
  fabric.port({0, 1}).link.edit().speed = fabric.port({1, 1}).link.edit().speed = Speed::ndr;
  EXPECT_THAT(shortfalls(done), ElementsAre());
  fabric.port({0, 1}).link.edit().width = fabric.port({1, 1}).link.edit().width = Width::x2;
  fabric.port({0, 2}).link.edit().state = PortState::init;
  EXPECT_THAT(shortfalls(done), ElementsAre("link_degraded", "link_inactive"));
  EXPECT_THAT(shortfalls(done, 1), ElementsAre("link_degraded"));

  keep_nodes(fabric, std::vector<NodeIndex>{0, 2});
  EXPECT_THAT(shortfalls(done, 1), ElementsAre("device_missing", "link_unknown", "link_down"));
  fabric.port({0, 1}).link = LinkEnd{PortState::down, PhysicalState::polling};
  EXPECT_THAT(shortfalls(done, 1), ElementsAre("device_missing", "link_down", "link_down"));
  fabric.connect({0, 1}, {0, 9});
  EXPECT_THAT(shortfalls(done, 1), ElementsAre("device_missing", "link_moved", "link_down"));
}

/// Leaves 0 to 2 with a host each, on the spines 3 and 4. Each spine is a wave.
class Readiness : public testing::Test {
 protected:
  Readiness() {
    for (const char* name : {"leaf1", "leaf2", "leaf3", "spine1", "spine2"}) builder.add_switch(name);
    for (const NodeIndex leaf : {0, 1, 2}) {
      for (const NodeIndex spine : {3, 4}) builder.cable(leaf, spine);
      builder.cable(builder.add_adapter("node" + std::to_string(leaf + 1) + " mlx5_0"), leaf);
    }
    for (const NodeIndex spine : {3, 4}) builder.fabric.nodes[spine].firmware = Firmware{{27, 9, 0}, "A"};
    fabric = builder.build();
    std::ostringstream saved;
    write_plan_json(saved, plan_burns(fabric, std::vector<NodeIndex>{3, 4}, {image_of("A", 10)}, {}));
    plan = read_plan_json(json::Document(saved.str(), "plan"));
  }

  NodeIndex spine_of(std::size_t wave) const { return *fabric.find(plan.waves.at(wave - 1).switches.at(0)); }
  void finish(std::size_t wave) { fabric.nodes[spine_of(wave)].firmware.edit().version = {27, 10, 0}; }
  void cut(PortRef at) {
    for (const PortRef end : {at, *fabric.port(at).peer}) {
      fabric.port(end).peer.reset();
      fabric.port(end).link = LinkEnd{PortState::down, PhysicalState::polling};
    }
  }
  std::vector<std::string_view> obstacles(std::size_t wave) const {
    std::vector<std::string_view> kinds;
    for (const Shortfall& each : check_before_wave(plan, wave, fabric).shortfalls) kinds.push_back(word(each.kind));
    return kinds;
  }

  test::FabricBuilder builder;
  Fabric fabric;
  BurnPlan plan;
};

TEST_F(Readiness, NeedsTheWaveBefore) {
  EXPECT_THAT(obstacles(1), ElementsAre());
  EXPECT_THAT(obstacles(2), ElementsAre("old_version"));
  finish(1);
  EXPECT_THAT(obstacles(2), ElementsAre());
}

TEST_F(Readiness, NeedsEveryLinkBetweenSwitchesButNeitherItsRateNorEveryHost) {
  const PortRef uplink{spine_of(2), 2};
  cut({2, 3});
  fabric.port(uplink).link.edit().width = Width::x1;
  EXPECT_THAT(obstacles(1), ElementsAre());
  fabric.port(uplink).link.edit().state = PortState::init;
  EXPECT_THAT(obstacles(1), ElementsAre("link_inactive"));
  cut(uplink);
  EXPECT_THAT(obstacles(1), ElementsAre("link_down"));
}

TEST_F(Readiness, LetsAWaveGoOnThatHasBegun) {
  cut({spine_of(1), 2});
  EXPECT_THAT(obstacles(1), ElementsAre("link_down"));
  finish(1);
  EXPECT_THAT(obstacles(1), ElementsAre());

  const NodeIndex other = spine_of(2);
  keep_nodes(fabric, std::vector<NodeIndex>{0, 1, 2, other, 5, 6, 7});
  EXPECT_THAT(obstacles(1), ElementsAre());
  cut({3, 2});
  EXPECT_THAT(obstacles(1), ElementsAre("link_down"));
}

TEST_F(Readiness, FailsWhereNothingIsSeen) {
  keep_nodes(fabric, std::vector<NodeIndex>{5});
  EXPECT_EQ(obstacles(1).size(), 1U);
}

TEST_F(Readiness, KnowsThatANewHostIsNotDrained) {
  builder.cable(builder.add_adapter("new mlx5_0"), spine_of(2));
  fabric = builder.build();
  EXPECT_THAT(obstacles(1), ElementsAre());
  finish(1);
  EXPECT_THAT(obstacles(2), ElementsAre("link_unplanned"));
}

TEST_F(Burns, FindTheirTargetsInEveryForm) {
  const auto find = [&](const std::string& target) { return topology::find_targets(fabric, std::vector{target}); };
  for (const char* leaf2 : {"LEAF2", "2", "0x200", "lid-2,mlx5_0,1", "SW_MT54000_0x200_lid-0x0002",
                            "/dev/mst/SW_MT54000_Quantum_Mellanox_Technologies_lid-0x0002"}) {
    EXPECT_THAT(find(leaf2).nodes, ElementsAre(1)) << leaf2;
    EXPECT_THAT(find(leaf2).warnings, ElementsAre()) << leaf2;
  }
  EXPECT_THAT(find("SW_MT54000_0x200_lid-0x0001").nodes, ElementsAre(1));
  EXPECT_THAT(find("SW_MT54000_0x200_lid-0x0001").warnings, ElementsAre(HasSubstr("its LID has moved")));
  EXPECT_THAT(find("lid-1,lid-2").nodes, ElementsAre(0, 1));
  EXPECT_THAT(find("node[1-3],leaf1").nodes, ElementsAre(0, 2, 3));
  EXPECT_THAT(find("node[1-3],leaf1").missing, ElementsAre("node3"));
  EXPECT_THAT(test::message_of<InputError>([&] { find("node[7-8]"); }), HasSubstr("is 'node7'"));
}

TEST(FirmwareSurvey, AsksEachDeviceOfThisVendorOnceByALidOfItsOwn) {
  sim::Builder builder;
  const NodeIndex leaf = builder.add(sim::kSwitchX, "leaf");
  for (const char* name : {"two ports", "new model", "other vendor", "silent", "twin", "twin"}) {
    builder.cable(builder.add(sim::kConnectX3, name), leaf);
  }
  builder.cable(1, leaf);
  builder.add_manager({1, 1}, ManagerState::master, 0);
  Fabric truth = builder.finish({1, 1});
  truth.nodes[2].device_id = 0x10FF;
  truth.nodes[3].vendor_id = 0x001175;
  truth.nodes[4].firmware = {};
  test::SimRig rig(truth);
  Fabric fabric = rig.walk();
  fabric.nodes[6].ports[0].address.edit().lid = fabric.nodes[5].lid();

  const auto sent_before = rig.scheduler.statistics().sent;
  survey::survey_readings(rig.scheduler, fabric, {ReadingKind::firmware}, {every_node(fabric)});
  EXPECT_EQ(rig.scheduler.statistics().sent - sent_before, 4U);
  for (const NodeIndex node : {0, 1, 2}) EXPECT_EQ(fabric.nodes[node].firmware, truth.nodes[node].firmware);
  std::vector<std::string_view> causes;
  for (const NodeIndex node : {3, 4, 5, 6}) causes.push_back(word(why_no_firmware(fabric.nodes[node]).cause));
  EXPECT_THAT(causes, ElementsAre("unsupported", "no_answer", "duplicate_lid", "duplicate_lid"));
}

}  // namespace
}  // namespace fabric_inspect::firmware
