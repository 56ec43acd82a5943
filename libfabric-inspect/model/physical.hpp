// The words and units of modules, error rates and sensors, from whatever source.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/words.hpp"
#include "model/gauges.hpp"

namespace fabric_inspect {

/// The word is the text of Gauge::module_kind.
enum class ModuleKind : std::uint8_t {
  passive_copper,
  active_copper,
  active_cable,  // optical, unless the source cannot tell; its modules cannot be parted from it
  transceiver,   // with a connector for a fibre
  co_packaged,
};
constexpr auto words_of(ModuleKind) {
  return words("passive copper", "active copper", "active cable", "optical transceiver", "co-packaged optics");
}

std::optional<ModuleKind> kind_of_module(const Gauges& module);
constexpr bool is_copper(ModuleKind kind) {
  return kind == ModuleKind::passive_copper || kind == ModuleKind::active_copper;
}

/// 0.1 microwatts, the least that a module can report. No light at all is given as this too.
inline constexpr double kNoLightDbm = -40;

/// To a hundredth of a decibel.
double dbm_of_microwatts(double microwatts);

/// The ends of one cable share a serial number, to which each branch of a splitter adds "-1", "-2" and so on.
std::string_view cable_serial(std::string_view module_serial);

/// The states of fans and power supplies. The first two are infiniband_exporter's.
namespace health {
inline constexpr std::string_view kOk = "OK";
inline constexpr std::string_view kError = "ERROR";
inline constexpr std::string_view kAbsent = "absent";
inline constexpr std::string_view kTooSlow = "too slow";
inline constexpr std::string_view kTooFast = "too fast";
}  // namespace health

/// What a module measures, and the limits that it states for that.
struct ModuleMonitor {
  std::string_view name;
  std::string_view unit;
  Gauge value;
  Gauge low_alarm, low_warning, high_warning, high_alarm;
};

// clang-format off
inline constexpr ModuleMonitor kTemperatureMonitor{"temperature", "C", Gauge::module_temperature,
    Gauge::temperature_low_alarm, Gauge::temperature_low_warning, Gauge::temperature_high_warning, Gauge::temperature_high_alarm};
inline constexpr ModuleMonitor kVoltageMonitor{"supply voltage", "V", Gauge::module_voltage,
    Gauge::voltage_low_alarm, Gauge::voltage_low_warning, Gauge::voltage_high_warning, Gauge::voltage_high_alarm};
inline constexpr ModuleMonitor kRxPowerMonitor{"receive power", "dBm", Gauge::rx_power,
    Gauge::rx_power_low_alarm, Gauge::rx_power_low_warning, Gauge::rx_power_high_warning, Gauge::rx_power_high_alarm};
inline constexpr ModuleMonitor kTxPowerMonitor{"transmit power", "dBm", Gauge::tx_power,
    Gauge::tx_power_low_alarm, Gauge::tx_power_low_warning, Gauge::tx_power_high_warning, Gauge::tx_power_high_alarm};
inline constexpr ModuleMonitor kBiasMonitor{"laser bias", "mA", Gauge::tx_bias,
    Gauge::tx_bias_low_alarm, Gauge::tx_bias_low_warning, Gauge::tx_bias_high_warning, Gauge::tx_bias_high_alarm};
// clang-format on
inline constexpr std::array kModuleMonitors{kTemperatureMonitor, kVoltageMonitor, kRxPowerMonitor, kTxPowerMonitor,
                                            kBiasMonitor};

}  // namespace fabric_inspect
