// The requests and the decoders of registers, against bytes that are written out here and not by the simulator.
#include <gmock/gmock.h>

#include <array>
#include <map>

#include "mad/device_registers.hpp"
#include "mad/modules.hpp"
#include "mad/port_registers.hpp"
#include "mad/request.hpp"
#include "support/physical_rig.hpp"
#include "support/thrown.hpp"

namespace fabric_inspect::mad {

namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::Pair;

constexpr PortOperation kNdrLink{.is_up = true, .rate = {Width::x4, Speed::ndr}, .fec = 7};

RegisterBlock block_with(std::initializer_list<std::pair<Field, std::uint64_t>> fields) {
  RegisterBlock block{};
  for (const auto& [field, value] : fields) put(block, field, value);
  return block;
}

/// By their offset in the register.
std::map<unsigned, unsigned> bytes_set_by(RegisterQuery query) {
  const Mad mad = encode(register_request(query, Lid{1}, std::nullopt), 1);
  std::map<unsigned, unsigned> bytes;
  for (unsigned offset = 36; offset < mad.size(); ++offset) {
    if (mad[offset] != 0) bytes[offset - 36] = mad[offset];
  }
  return bytes;
}

TEST(RegisterRequest, HasItsIdAndIndexFieldsAndNothingElse) {
  const Mad mad = encode(register_request({Register::error_counts, 9}, Lid{1}, std::nullopt), 1);
  EXPECT_EQ(get(mad, bytes_at(0, 4)), 0x010A'0101U);
  EXPECT_EQ(get(mad, bytes_at(16, 8)), 0x0051'0000'0000'5008U);
  EXPECT_THAT(bytes_set_by({Register::error_counts, 9}), ElementsAre(Pair(1, 9), Pair(3, 0x16)));
  EXPECT_THAT(bytes_set_by({Register::histogram, 0x102}), ElementsAre(Pair(1, 2), Pair(2, 0x10), Pair(3, 0x23)));
  EXPECT_THAT(bytes_set_by({Register::module, 3, RegisterQuery::Numbering::infiniband}),
              ElementsAre(Pair(1, 3), Pair(2, 0x40), Pair(4, 0x20), Pair(7, 3)));
  EXPECT_THAT(bytes_set_by({Register::fan_speed, 5}), ElementsAre(Pair(0, 5)));
  EXPECT_THAT(bytes_set_by({Register::temperature, 0xFFFF}), ElementsAre());
}

TEST(RegisterRequest, CannotBeMadeHarmful) {
  test::PhysicalRig rig;
  const Lid lid = *rig.subnet.truth().node(rig.at("leaf1")).lid();
  for (unsigned which = 0; which <= static_cast<unsigned>(Register::identity); ++which) {
    for (const std::uint16_t index : std::to_array<std::uint16_t>({0, 1, 63, 254, 255, 1023, 0x4FF, 0xFFFF})) {
      Request request = register_request({static_cast<Register>(which), index}, lid, std::nullopt);
      request.modifier = 0x9014;
      EXPECT_TRUE(rig.subnet.deliver(encode(request, 1), {lid})) << which << " at " << index;
    }
  }
}

TEST(Simulator, FailsWhateverCouldChangeADevice) {
  test::PhysicalRig rig;
  const Lid lid = *rig.subnet.truth().node(rig.at("leaf1")).lid();
  const auto harm_of = [&](Register which, unsigned offset, std::uint8_t value) {
    Mad mad = encode(register_request({which, 1}, lid, std::nullopt), 1);
    mad[offset] = value;
    return test::message_of<std::logic_error>([&] { rig.subnet.deliver(mad, {lid}); });
  };
  EXPECT_THAT(harm_of(Register::histogram, 36 + 4, 0x80), HasSubstr("clear bit"));
  EXPECT_THAT(harm_of(Register::histogram, 36 + 3, 63), HasSubstr("all groups"));
  EXPECT_THAT(harm_of(Register::module, 36 + 7, 9), HasSubstr("latched flags"));
  EXPECT_THAT(harm_of(Register::temperature, 36 + 8, 0x40), HasSubstr("MTMP"));
  EXPECT_THAT(harm_of(Register::supplies, 36 + 100, 1), HasSubstr("more than its index fields"));
  EXPECT_THAT(harm_of(Register::module, 17, 0x78), HasSubstr("DiagnosticData"));
  EXPECT_THAT(harm_of(Register::module, 3, 0x02), HasSubstr("other than Get"));

  const DirectedRoute to_leaf = *DirectedRoute().through(1);
  const auto harm_of_read = [&](const DirectedRoute& route, std::uint8_t size) {
    Mad mad = encode(cable_info_request(MemoryRange::identifier, route, 1), 1);
    mad[64 + 7] = size;
    return test::message_of<std::logic_error>([&] { rig.subnet.deliver(mad, {}); });
  };
  EXPECT_THAT(harm_of_read(to_leaf, 3), HasSubstr("NDR"));
  EXPECT_EQ(harm_of_read(*to_leaf.through(5), 3), "");
  EXPECT_THAT(harm_of_read(*to_leaf.through(5), 4), HasSubstr("latched flags"));
}

/// mlxlink showed 5E-10 for a ConnectX-7 at 400G that had 65,772,270 raw errors in 4,876.6 minutes.
TEST(ErrorCounts, GiveThePublishedExample) {
  constexpr std::uint64_t milliseconds = 292'596'000, bits = milliseconds * 425'000'000;
  Gauges rates;
  add_error_counts(block_with({{bytes_at(8, 8), milliseconds},
                               {bytes_at(16, 8), bits},
                               {bytes_at(40, 8), 65'000'000},
                               {bytes_at(64, 8), 772'270},
                               {bytes_at(106, 2), 0x0A05},
                               {bytes_at(110, 2), 0xFF0F},
                               {bytes_at(114, 2), 0xFF0F}}),
                   kNdrLink, rates);
  EXPECT_EQ(rates.number(Gauge::raw_errors), 65'772'270);
  EXPECT_THAT(rates.number(Gauge::raw_ber), Optional(DoubleNear(5.3e-10, 0.05e-10)));
  EXPECT_THAT(rates.number(Gauge::lane_raw_ber), Optional(DoubleNear(2.09e-9, 0.01e-9)))
      << "a lane has a quarter of the bits";
  EXPECT_EQ(rates.number(Gauge::seconds_counted), 4876.6 * 60);
  EXPECT_EQ(rates.number(Gauge::effective_ber), 0) << "15E-255 is no error, not a rate";
}

TEST(ErrorCounts, ThatTheFirmwareLacksAreNotZero) {
  Gauges rates;
  add_error_counts(block_with({{bytes_at(8, 8), 1000}, {bytes_at(16, 8), 425'000'000'000}, {bytes_at(110, 2), 0x0B03}}),
                   kNdrLink, rates);
  EXPECT_THAT(rates.number(Gauge::effective_ber), Optional(DoubleNear(3e-11, 1e-20))) << "the firmware's own figure";
  EXPECT_EQ(rates.number(Gauge::effective_errors), std::nullopt);
  EXPECT_EQ(rates.number(Gauge::symbol_ber), std::nullopt);
}

TEST(ErrorCounts, OutlastTheWrapOfTheBits) {
  constexpr std::uint64_t milliseconds = 503ULL * 86'400'000;
  Gauges rates;
  add_error_counts(block_with({{bytes_at(8, 8), milliseconds},
                               {bytes_at(16, 8), milliseconds * 425'000'000},
                               {bytes_at(40, 8), 18'470'160'000}}),
                   kNdrLink, rates);
  EXPECT_THAT(rates.number(Gauge::raw_ber), Optional(DoubleNear(1e-9, 1e-12)));
}

TEST(Histogram, FollowsBinsThatWereReconfigured) {
  const RegisterBlock bins = block_with(
      {{bytes_at(5, 1), 3}, {bytes_at(9, 1), 15}, {bytes_at(20, 4), 0x0007'0001}, {bytes_at(24, 4), 0x000F'0008}});
  Gauges rates;
  add_histogram(block_with({{bytes_at(8, 8), 900}, {bytes_at(16, 8), 20}, {bytes_at(24, 8), 1}}), &bins, kNdrLink,
                rates);
  EXPECT_THAT(rates.numbers(Gauge::fec_histogram), ElementsAre(900, 20, 1));
  EXPECT_THAT(rates.numbers(Gauge::fec_bin_errors), ElementsAre(0, 1, 8));
}

TEST(LinkDownReason, NamesTheSideAndShowsAnUnknownCodeByItsNumber) {
  Gauges remote, unknown;
  add_last_link_down(block_with({{bytes_at(11, 1), 0x22}, {bytes_at(19, 1), 23}, {bytes_at(23, 1), 123}}), remote);
  EXPECT_EQ(remote.text(Gauge::link_down_reason), "at the peer: cable unplugged");
  EXPECT_EQ(remote.text(Gauge::link_down_side), "remote");
  EXPECT_EQ(remote.number(Gauge::link_down_intended), 0);
  add_last_link_down(block_with({{bytes_at(15, 1), 77}}), unknown);
  EXPECT_EQ(unknown.text(Gauge::link_down_reason), "code 77");
}

TEST(ModulePage, CodesLengthAndBiasAsCmisDoes) {
  RegisterBlock page = block_with({{bytes_at(12, 3), 0x10'43'08},
                                   {bytes_at(64, 4), 0x28F2'0011},
                                   {bytes_at(96, 2), 2000},
                                   {bytes_at(128, 2), 1000},
                                   {bytes_at(162, 1), 0x08},
                                   {bytes_at(60, 4), 0x4133},
                                   {bytes_at(28, 4), 0x411B'4220}});
  const Gauges module = decode_module(page, PowerUnit::microwatts, {{4, 4}});
  EXPECT_EQ(module.number(Gauge::module_length), 3);
  EXPECT_EQ(module.text(Gauge::module_firmware), "40.242.17");
  EXPECT_EQ(module.text(Gauge::module_revision), "A3");
  EXPECT_EQ(module.text(Gauge::module_vendor), "A\\x1bB");
  EXPECT_EQ(module.number(Gauge::rx_power), 3.01);
  EXPECT_EQ(module.number(Gauge::tx_bias), 8);
  EXPECT_EQ(module.number(Gauge::module_temperature), std::nullopt) << "0 is absent";
  page[14] = 0;
  EXPECT_EQ(decode_module(page, PowerUnit::microwatts, {}).number(Gauge::module_length), 0x43);
}

TEST(Fans, ThatAllReadZeroAreNotSeenRatherThanStopped) {
  const RegisterBlock stopped{}, turning = block_with({{bytes_at(6, 2), 9000}});
  Gauges unseen, failed;
  add_fans(std::array{FanRegisters{1, &stopped, nullptr}, FanRegisters{2, &stopped, nullptr}}, &stopped, unseen);
  EXPECT_EQ(unseen.text(Gauge::fans_status), std::nullopt);
  add_fans(std::array{FanRegisters{1, &turning, nullptr}, FanRegisters{2, &stopped, nullptr}}, &stopped, failed);
  EXPECT_THAT(failed.texts(Gauge::fan_states), ElementsAre("OK", "too slow"));
}

}  // namespace

}  // namespace fabric_inspect::mad
