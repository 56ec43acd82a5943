#include "mad/device_registers.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.hpp"
#include "model/physical.hpp"

namespace fabric_inspect::mad {

namespace {

/// Nothing for 0, which a device without the sensor gives, or for what no chip survives.
std::optional<double> chip_celsius_at(Bytes block, unsigned offset) {
  const double celsius = get<std::int16_t>(block, bytes_at(offset, 2)) / 8.0;
  return celsius != 0 && celsius > -60 && celsius < 200 ? std::optional(celsius) : std::nullopt;
}

std::string text_at(Bytes block, unsigned offset, unsigned size) {
  return printable(trim(text_in(block.subspan(offset, size))));
}

bool has_bit(Bytes block, unsigned offset, unsigned bit) { return (get(block, bytes_at(offset, 2)) >> bit & 1) != 0; }

std::optional<double> rpm_of(const FanRegisters& fan) {
  return fan.speed != nullptr ? std::optional(get<double>(*fan.speed, bytes_at(6, 2))) : std::nullopt;
}

/// Empty where there is nothing to judge it by.
std::string_view state_of(const FanRegisters& fan, std::optional<double> rpm, const RegisterBlock* alarms) {
  if (rpm == 0.0 || (alarms != nullptr && has_bit(*alarms, 0, fan.tachometer))) return health::kTooSlow;
  if (alarms != nullptr && has_bit(*alarms, 4, fan.tachometer)) return health::kTooFast;
  if (alarms != nullptr) return rpm ? health::kOk : "";
  if (!rpm || fan.limits == nullptr) return "";
  const auto lowest = get<double>(*fan.limits, bytes_at(6, 2)), highest = get<double>(*fan.limits, bytes_at(10, 2));
  if (*rpm < lowest) return health::kTooSlow;
  return highest > lowest && *rpm > highest ? health::kTooFast : health::kOk;
}

}  // namespace

void add_chip_temperature(const RegisterBlock& block, Gauges& into) {
  if (!chip_celsius_at(block, 6)) return;
  into.add_known(Gauge::chip_temperature, chip_celsius_at(block, 6));
  if (get(block, bits_at(8, 7, 7)) != 0) into.add_known(Gauge::chip_highest_temperature, chip_celsius_at(block, 10));
  if (chip_celsius_at(block, 14) > 0) into.add_known(Gauge::chip_temperature_limit, chip_celsius_at(block, 14));
}

void add_device_identity(const RegisterBlock& block, Gauges& into) {
  into.add_known(Gauge::device_serial, text_at(block, 0, 24));
  into.add_known(Gauge::device_part, text_at(block, 32, 20));
  into.add_known(Gauge::device_revision, text_at(block, 56, 4));
  into.add_known(Gauge::device_product, text_at(block, 64, 64));
}

void add_supplies(const RegisterBlock& block, Gauges& into) {
  constexpr std::size_t size = 80;
  // A switch whose own operating system tends the supplies gives zeros. One of them at least feeds the chip that
  // answers.
  const auto is_sound = [](Bytes supply) { return get(supply, bits_at(0, 7, 4)) == 5; };
  const std::array supplies{Bytes(block).first(size), Bytes(block).subspan(size, size)};
  if (std::ranges::none_of(supplies, is_sound)) return;

  const auto verdict = [](bool is_good) { return std::string(is_good ? health::kOk : health::kError); };
  for (const Bytes supply : supplies) {
    const bool is_absent = std::ranges::max(supply) == 0;
    const auto fan = get(supply, bits_at(7, 3, 0));
    const auto watts = static_cast<double>(get(supply, bytes_at(8, 4)) & 0x7FFF'FFFF);
    into.add(Gauge::supply_status, is_absent ? std::string(health::kAbsent) : verdict(is_sound(supply)));
    into.add(Gauge::supply_output, is_absent ? "" : verdict(get(supply, bits_at(3, 7, 4)) == 1));
    into.add(Gauge::supply_fan, is_absent || fan == 3 ? "" : verdict(fan == 2));
    into.add(Gauge::supply_watts, watts > 0 ? watts : std::numeric_limits<double>::quiet_NaN());
    into.add(Gauge::supply_serial, text_at(supply, 16, 12));
    into.add(Gauge::supply_part, text_at(supply, 48, 16));
  }
}

std::vector<std::uint16_t> decode_tachometers(const RegisterBlock& block) {
  std::vector<std::uint16_t> tachometers;
  for (std::uint16_t number = 0; number < 16; ++number) {
    if (has_bit(block, 4, number)) tachometers.push_back(number);
  }
  return tachometers;
}

void add_fans(std::span<const FanRegisters> fans, const RegisterBlock* alarms, Gauges& into) {
  // Firmware that cannot see the fans gives 0 for all of them.
  const bool sees_fans = std::ranges::any_of(fans, [](const FanRegisters& fan) { return rpm_of(fan) > 0; });
  std::optional<bool> are_sound;
  for (const FanRegisters& fan : fans) {
    const std::optional<double> rpm = sees_fans ? rpm_of(fan) : std::nullopt;
    const std::string_view state = state_of(fan, rpm, alarms);
    into.add(Gauge::fan_numbers, fan.tachometer);
    into.add(Gauge::fan_rpm, rpm.value_or(std::numeric_limits<double>::quiet_NaN()));
    into.add(Gauge::fan_states, std::string(state));
    if (!state.empty()) are_sound = are_sound.value_or(true) && state == health::kOk;
  }
  if (are_sound) into.add_known(Gauge::fans_status, *are_sound ? health::kOk : health::kError);
}

}  // namespace fabric_inspect::mad
