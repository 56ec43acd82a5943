// Modules, error rates and sensors, read from devices that are sound, old, wrong or silent.
#include <gmock/gmock.h>

#include "saved/snapshot.hpp"
#include "sim/builder.hpp"
#include "sim/clusters.hpp"
#include "support/physical_rig.hpp"
#include "support/property.hpp"

namespace fabric_inspect::test {

namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using testing::SizeIs;

constexpr std::uint16_t kPmlp = 0x5002, kPpcnt = 0x5008, kPlib = 0x500A, kPddr = 0x5031, kFore = 0x9007, kMfsm = 0x9003;

struct Physical : testing::Test, PhysicalRig {};

TEST_F(Physical, ReadsEachPortsRatesHistogramAndReasons) {
  sim::Signal& signal = layer().signal(at("leaf1", 2));
  signal.set({{1e-8, 2e-8, 3e-8, 6e-8}, 2e-13, 0, 0.1});
  signal.down_reason = 23;
  signal.down_side = 1;
  read();
  const Gauges& port = *rates("leaf1", 2);
  EXPECT_EQ(port.text(Gauge::phy_fec), "RS(544,514)");
  EXPECT_THAT(port.number(Gauge::raw_ber), Optional(DoubleNear(3e-8, 1e-12)));
  EXPECT_THAT(port.number(Gauge::effective_ber), Optional(DoubleNear(2e-13, 1e-16)));
  EXPECT_EQ(port.number(Gauge::symbol_ber), 0);
  EXPECT_THAT(port.numbers(Gauge::lane_raw_ber).at(3), Optional(DoubleNear(6e-8, 1e-12)));
  EXPECT_GT(port.number(Gauge::plr_retries), 0);
  EXPECT_EQ(port.text(Gauge::link_down_reason), "cable unplugged");
  EXPECT_EQ(port.text(Gauge::link_down_side), "local");

  // As in the published example, the histogram gives the same bits and the same errors.
  double blocks = 0, errors = 0, in_a_block = 0;
  for (const auto bin : port.numbers(Gauge::fec_histogram)) {
    blocks += *bin;
    errors += *bin * in_a_block++;
  }
  EXPECT_NEAR(blocks * 5440 / *port.number(Gauge::received_bits), 1, 1e-6);
  EXPECT_NEAR(errors / *port.number(Gauge::raw_errors), 1, 1e-6);
  EXPECT_TRUE(seen.is_complete());
}

TEST_F(Physical, GivesTheFirmwaresReasonForAPortThatIsDown) {
  layer().signal(at("leaf1", 3)).status_text = std::string(205, 'x') + " end";
  subnet.take_down(at("leaf1", 3));
  read();
  EXPECT_EQ(rates("leaf1", 3)->text(Gauge::down_status), std::string(205, 'x') + " end") << "from both blocks";
  EXPECT_EQ(rates("leaf1", 3)->number(Gauge::raw_ber), std::nullopt);
  EXPECT_EQ(rates("leaf1", 20)->text(Gauge::down_status), "Cable is unplugged");
  EXPECT_EQ(module("leaf1", 20).missing(), Cause::no_module);
  EXPECT_FALSE(module("leaf1", 65).was_asked()) << "the port of the aggregation node";
}

TEST_F(Physical, GivesEachPortOfATwinModuleItsOwnLanes) {
  layer().module(at("leaf1", 1))->lanes[6].rx_microwatts = 100;
  read();
  EXPECT_EQ(module("leaf1", 1)->text(Gauge::module_serial), module("leaf1", 2)->text(Gauge::module_serial));
  EXPECT_THAT(module("leaf1", 2)->numbers(Gauge::module_lanes), ElementsAre(4, 5, 6, 7));
  EXPECT_EQ(module("leaf1", 2)->numbers(Gauge::rx_power).at(2), -10);
  EXPECT_THAT(module("leaf1", 1)->numbers(Gauge::rx_power), Each(testing::Ge(0)));
  EXPECT_THAT(module("leaf1", 1)->numbers(Gauge::tx_bias), ElementsAre(7.5, 7.5, 7.5, 7.5));
  EXPECT_EQ(module("store2")->describe(Gauge::module_serial),
            module("leaf1", 6)->describe(Gauge::module_serial) + "-2");
}

TEST_F(Physical, NoticesFirmwareThatIgnoresTheWishForMicrowatts) {
  chassis("leaf1").knows_microwatts = false;
  layer().lane(at("leaf1", 1), 0).rx_microwatts = layer().lane(at("leaf2", 1), 0).rx_microwatts = 300;
  read();
  EXPECT_EQ(module("leaf1", 1)->number(Gauge::rx_power), -5);
  EXPECT_EQ(module("leaf2", 1)->number(Gauge::rx_power), -5.23);
}

TEST_F(Physical, ReadsASwitchsHealthAndAnAdaptersTemperature) {
  chassis("leaf1").celsius = chassis("gpu2").celsius = 61.5;
  chassis("leaf1").fan_rpm = chassis("leaf2").fan_rpm = {9000, 2000, 30'000};
  chassis("leaf1").are_supplies_sound[1] = false;
  chassis("leaf2").missing_registers = {kFore};
  read();
  EXPECT_EQ(sensors("leaf1")->number(Gauge::chip_temperature), 61.5);
  EXPECT_EQ(sensors("leaf1")->text(Gauge::device_part), "MQM9790-NS2F");
  EXPECT_THAT(sensors("leaf1")->numbers(Gauge::fan_rpm), ElementsAre(9000, 2000, 30'000));
  EXPECT_THAT(sensors("leaf1")->texts(Gauge::supply_status), ElementsAre("OK", "ERROR"));
  for (const char* name : {"leaf1", "leaf2"})
    EXPECT_THAT(sensors(name)->texts(Gauge::fan_states), ElementsAre("OK", "too slow", "too fast"));
  EXPECT_EQ(sensors("gpu2")->number(Gauge::chip_temperature), 61.5);
  EXPECT_THAT(sensors("gpu2")->numbers(Gauge::fan_rpm), IsEmpty());
}

TEST_F(Physical, HasOneRequestInFlightAtADevice) {
  read();
  EXPECT_EQ(transport.gmps.peak_at_a_device, 1U);
  EXPECT_GT(transport.gmps.in_all.peak, 10U);
}

TEST_F(Physical, AsksOnlyDevicesThatAnnounceTheCapability) {
  chassis("leaf2").announces_registers = false;
  subnet.edit().nodes[at("gpu3").node].vendor_id = 0x001175;
  read();
  EXPECT_EQ(chassis("leaf2").register_gets + chassis("leaf2").cable_info_gets + chassis("gpu3").register_gets, 0U);
  EXPECT_EQ(rates("leaf2", 33).missing(), Cause::unsupported);
  EXPECT_THAT(module("leaf2", 4).why_missing().detail, HasSubstr("not supported"));
  EXPECT_TRUE(seen.is_complete());
}

TEST_F(Physical, StopsAskingADeviceThatRefusesOrFallsSilent) {
  chassis("leaf1").refuses_with = mad::status::kUnsupported;
  chassis("spine").refuses_with = mad::status::kNoSuchRegister;
  chassis("leaf2").ignored_registers = {kPlib, kPddr};
  read();
  EXPECT_EQ(chassis("leaf1").register_gets, 1U);
  EXPECT_LE(chassis("spine").register_gets, 8U) << "each register once";
  EXPECT_EQ(chassis("leaf2").register_gets, 4U) << "two requests, each tried twice";
  EXPECT_EQ(rates("spine", 1).missing(), Cause::unsupported);
  EXPECT_EQ(rates("leaf2", 34).missing(), Cause::no_answer);
  EXPECT_EQ(sensors("leaf2").missing(), Cause::no_answer);
  EXPECT_FALSE(seen.is_complete());
}

TEST_F(Physical, LeavesOutWhatAMissingRegisterHolds) {
  chassis("leaf1").missing_registers = {kPpcnt, kMfsm, kPmlp};
  read();
  EXPECT_EQ(rates("leaf1")->number(Gauge::raw_ber), std::nullopt);
  EXPECT_THAT(sensors("leaf1")->numbers(Gauge::fan_rpm), Each(std::nullopt));
  EXPECT_THAT(module("leaf1", 2)->numbers(Gauge::rx_power), IsEmpty()) << "its lanes of the twin module are unknown";
  EXPECT_TRUE(seen.is_complete());
}

TEST_F(Physical, AsksByInfinibandNumbersOnlyWithoutPlib) {
  chassis("leaf1").takes_every_port_for_local = true;
  chassis("leaf2").missing_registers = {kPlib};
  read();
  for (const char* name : {"leaf1", "leaf2"})
    EXPECT_EQ(module(name, 3)->text(Gauge::module_serial), layer().module(at(name, 3))->serial);
}

TEST_F(Physical, DiscardsASwitchWhoseRegistersMeanOtherPorts) {
  chassis("leaf1").missing_registers = {kPlib};
  chassis("leaf1").takes_every_port_for_local = true;
  chassis("leaf1").local_ports_for_each = 1;
  read();
  for (PortNumber port = 1; port <= 64; ++port) {
    EXPECT_FALSE(module("leaf1", port) || rates("leaf1", port));
    EXPECT_EQ(rates("leaf1", port).missing(), Cause::inconsistent);
  }
  EXPECT_TRUE(sensors("leaf1"));
}

TEST_F(Physical, DiscardsOnlyThePortWhoseLinkChangedSinceTheWalk) {
  read([&] { subnet.take_down(at("leaf1", 3)); });
  EXPECT_THAT(rates("leaf1", 3).why_missing().detail,
              HasSubstr("the registers have the port down, and PortInfo up at 4xNDR"));
  EXPECT_TRUE(rates("leaf1", 4));
}

TEST(PhysicalOnAFullSwitch, FindsWrongNumbersByTheSerialsOfTheCables) {
  PhysicalRig rig(sim::fat_tree(40));
  sim::Chassis& leaf = rig.chassis("leaf0001");
  leaf.missing_registers = {kPlib};
  leaf.takes_every_port_for_local = true;
  leaf.local_ports_for_each = 1;
  rig.read();
  EXPECT_THAT(rig.rates("leaf0001", 7).why_missing().detail, HasSubstr("serial numbers of cables in other ports"));
  EXPECT_FALSE(rig.module("leaf0001", 7));
  EXPECT_EQ(rig.module("node00007 mlx5_0")->text(Gauge::module_kind), "passive copper");
}

TEST_F(Physical, FallsBackOnCableInfoForOlderDevices) {
  read();
  const Gauges by_register = *module("store1");
  chassis("store1").announces_registers = chassis("store2").announces_registers = false;
  chassis("store2").announces_cable_info = false;
  read();
  for (const Gauge gauge : {Gauge::module_serial, Gauge::module_part, Gauge::module_kind, Gauge::module_length,
                            Gauge::module_temperature, Gauge::rx_power, Gauge::tx_power, Gauge::tx_bias,
                            Gauge::rx_power_low_alarm, Gauge::tx_power_low_alarm, Gauge::tx_bias_high_alarm}) {
    EXPECT_EQ(module("store1")->describe(gauge), by_register.describe(gauge));
    EXPECT_NE(by_register.describe(gauge), "");
  }
  EXPECT_EQ(module("store1")->number(Gauge::temperature_high_warning), 70);
  EXPECT_EQ(rates("store1").missing(), Cause::unsupported);
  EXPECT_EQ(chassis("store2").cable_info_gets, 0U);

  layer().module(at("store1"))->is_cmis = true;
  EXPECT_THAT(read().is_complete() ? module("store1").why_missing().detail : "", HasSubstr("only SFF-8636"));
}

TEST(PhysicalWithoutMasks, AsksOnlyAConnectX3ForCableInfo) {
  sim::Builder builder;
  const NodeIndex host = builder.add(sim::kConnectX3, "old"), leaf = builder.add(sim::kSwitchX, "leaf");
  builder.cable(host, leaf);
  builder.add_manager({host, 1}, ManagerState::master, 15);
  PhysicalRig rig(builder.finish({host, 1}));
  rig.read();
  EXPECT_EQ(rig.module("old")->number(Gauge::module_length), 2);
  EXPECT_THAT(rig.module("old")->numbers(Gauge::rx_power), IsEmpty()) << "copper";
  EXPECT_EQ(rig.chassis("leaf").cable_info_gets, 0U);
}

TEST(PhysicalOnALossyFabric, GivesTheTruthOrACause) {
  for_seeds(8, [](Dice& dice) {
    PhysicalRig rig;
    rig.read([&] {
      rig.transport.injected = {.wire = kNoFaults.wire,
                                .loss = dice.between(0, 20) / 100.0,
                                .late = 0.01,
                                .repeated = 0.05,
                                .cut_short = 0.03,
                                .busy = 0.1,
                                .foreign = 0.03};
    });
    for (const Link link : rig.subnet.truth().links()) {
      if (rig.subnet.truth().is_internal(link)) continue;
      const Reading<Gauges>& module = rig.module(rig.subnet.truth().node(link.a).label(), link.a.port);
      EXPECT_TRUE(module ? module->text(Gauge::module_serial) == rig.layer().module(link.a)->serial
                         : is_lack(module.missing()));
    }
  });
}

}  // namespace

}  // namespace fabric_inspect::test
