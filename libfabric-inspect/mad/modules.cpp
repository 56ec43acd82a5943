#include "mad/modules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "model/physical.hpp"

namespace fabric_inspect::mad {

namespace {

constexpr unsigned kModuleLanes = 8;

/// Padded with blanks or NULs, on either side.
std::string padded_text(Bytes bytes, unsigned offset, unsigned size) {
  Bytes field = bytes.subspan(offset, size);
  while (!field.empty() && field.front() == 0) field = field.subspan(1);
  return printable(trim(text_in(field)));
}

/// From YYMMDD.
std::string date_at(Bytes bytes, unsigned offset) {
  const std::string_view text = text_in(bytes.subspan(offset, 6));
  if (text.size() != 6 || parse_number<unsigned>(text).value_or(0) == 0) return {};
  return fmt::format("20{}-{}-{}", text.substr(0, 2), text.substr(2, 2), text.substr(4, 2));
}

double unsigned_at(Bytes bytes, unsigned offset) { return get<std::uint16_t>(bytes, bytes_at(offset, 2)); }
double signed_at(Bytes bytes, unsigned offset) { return get<std::int16_t>(bytes, bytes_at(offset, 2)); }

/// Turns the two bytes at an offset into the unit of a gauge.
using Conversion = std::function<double(Bytes, unsigned)>;

double celsius_at(Bytes bytes, unsigned offset) { return signed_at(bytes, offset) / 256; }
double volts_at(Bytes bytes, unsigned offset) { return unsigned_at(bytes, offset) / 10'000; }

Conversion milliamperes_times(unsigned multiplier) {
  return [=](Bytes bytes, unsigned offset) { return unsigned_at(bytes, offset) * multiplier / 500; };
}

Conversion dbm_from_steps_of(double microwatts) {
  return [=](Bytes bytes, unsigned offset) { return dbm_of_microwatts(unsigned_at(bytes, offset) * microwatts); };
}

double whole_dbm_at(Bytes bytes, unsigned offset) { return std::max(signed_at(bytes, offset), kNoLightDbm); }

/// The high limit comes first. A module that states none has zeros.
void add_limits(Bytes bytes, unsigned offset, const Conversion& convert, Gauge low, Gauge high, Gauges& into) {
  if (convert(bytes, offset) <= convert(bytes, offset + 2)) return;
  into.add(high, convert(bytes, offset));
  into.add(low, convert(bytes, offset + 2));
}

void add_lanes(Bytes bytes, unsigned offset, const Conversion& convert, Gauge gauge, const LaneMap& lanes,
               Gauges& into) {
  for (const ModuleLane lane : lanes)
    into.add(gauge, convert(bytes, offset + 2 * (gauge == Gauge::rx_power ? lane.rx : lane.tx)));
}

void add_lane_numbers(const LaneMap& lanes, Gauges& into) {
  for (const ModuleLane lane : lanes) into.add(Gauge::module_lanes, lane.tx);
}

void add_if_positive(Gauge gauge, double number, Gauges& into) {
  if (number > 0) into.add(gauge, number);
}

/// By the code of SFF-8636 and CMIS for a transmitter's technology.
std::optional<ModuleKind> copper_of(std::uint64_t technology) {
  if (technology == 10 || technology == 11) return ModuleKind::passive_copper;
  const bool is_active = (technology >= 12 && technology <= 15) || (technology >= 18 && technology <= 20);
  return is_active ? std::optional(ModuleKind::active_copper) : std::nullopt;
}

struct Form {
  std::string_view name;
  bool is_cmis = false;
  bool has_eight_lanes = false;
};

Form form_of(const RegisterBlock& page) {
  constexpr auto forms = std::to_array<Form>({{"QSFP28"},
                                              {"QSFP+"},
                                              {"SFP"},
                                              {"QSFP-to-SFP adapter"},
                                              {"backplane"},
                                              {"SFP-DD", true},
                                              {"QSFP-DD", true, true},
                                              {"QSFP", true},
                                              {"OSFP", true, true},
                                              {},
                                              {"DSFP", true},
                                              {"split QSFP"}});
  return page[14] < forms.size() ? forms[page[14]] : Form{};
}

std::optional<ModuleKind> kind_of(const RegisterBlock& page) {
  const auto copper = copper_of(form_of(page).is_cmis ? page[8] : page[8] >> 4);
  switch (get(page, bits_at(12, 7, 4))) {
    case 1: return copper ? ModuleKind::active_copper : ModuleKind::active_cable;
    case 2: return ModuleKind::transceiver;
    case 3: return copper.value_or(ModuleKind::passive_copper);
    case 6:
    case 7:
    case 8: return ModuleKind::co_packaged;
    default: return copper;
  }
}

/// Firmware older than the mask leaves it 0, and then a monitor that reads anything is one that exists.
bool is_monitored(const RegisterBlock& page, unsigned bit, unsigned offset, unsigned size) {
  if (page[166] != 0) return (page[166] >> bit & 1) != 0;
  return std::ranges::max(Bytes(page).subspan(offset, size)) != 0;
}

struct LaneMonitor {
  const ModuleMonitor& monitor;
  unsigned bit, offset, limits;
};
constexpr std::array kLaneMonitors{LaneMonitor{kRxPowerMonitor, 3, 88, 144}, LaneMonitor{kTxPowerMonitor, 2, 104, 148},
                                   LaneMonitor{kBiasMonitor, 4, 120, 152}};

bool has_monitor(const RegisterBlock& page, const LaneMonitor& each) {
  const std::optional<ModuleKind> kind = kind_of(page);
  return !(kind && is_copper(*kind)) && is_monitored(page, each.bit, each.offset, 2 * kModuleLanes);
}

void add_identity(const RegisterBlock& page, Gauges& into) {
  constexpr std::array<std::string_view, 8> states{"", "low power", "starting", "ready", "stopping", "fault"};
  constexpr std::array tenths_of_a_metre{1, 10, 100, 1000};
  const Form form = form_of(page);
  into.add_known(Gauge::module_vendor, padded_text(page, 28, 16));
  into.add_known(Gauge::module_part, padded_text(page, 44, 16));
  into.add_known(Gauge::module_revision, padded_text(page, 60, 4));
  into.add_known(Gauge::module_serial, padded_text(page, 68, 16));
  into.add_known(Gauge::module_date, date_at(page, 184));
  into.add_known(Gauge::module_form, form.name);
  if (const auto kind = kind_of(page)) into.add_known(Gauge::module_kind, word(*kind));
  if (get(page, bytes_at(64, 4)) != 0) {
    into.add(Gauge::module_firmware, fmt::format("{}.{}.{}", page[64], page[65], get(page, bytes_at(66, 2))));
  }
  if (form.is_cmis) into.add_known(Gauge::module_state, states[page[156] >> 5]);
  add_if_positive(Gauge::module_length,
                  form.is_cmis ? (page[13] & 0x3F) * tenths_of_a_metre[page[13] >> 6] / 10.0 : page[13], into);
  add_if_positive(Gauge::module_wavelength, unsigned_at(page, 158), into);
}

}  // namespace

LaneMap decode_lane_map(const RegisterBlock& block) {
  const bool has_own_rx_lanes = get(block, bits_at(0, 7, 7)) != 0;
  LaneMap lanes;
  for (unsigned i = 0; i < block[3]; ++i) {
    const auto tx = get<unsigned>(block, bits_at(5 + 4 * i, 3, 0));
    const unsigned rx = has_own_rx_lanes ? get<unsigned>(block, bits_at(4 + 4 * i, 3, 0)) : tx;
    if (std::max(tx, rx) >= kModuleLanes || std::ranges::count(lanes, tx, &ModuleLane::tx) > 0) return {};
    lanes.push_back({tx, rx});
  }
  return lanes;
}

LaneMap first_lanes(unsigned count) {
  LaneMap lanes;
  for (unsigned lane = 0; lane < std::min(count, kModuleLanes); ++lane) lanes.push_back({lane, lane});
  return lanes;
}

ModuleOutline outline_of_module(const RegisterBlock& page) {
  constexpr unsigned unplugged = 4;
  const auto type = get(page, bits_at(12, 7, 4));
  return {.is_plugged = type != unplugged && (type != 0 || !padded_text(page, 28, 16).empty()),
          .has_lane_monitors =
              std::ranges::any_of(kLaneMonitors, [&](const LaneMonitor& each) { return has_monitor(page, each); }),
          .has_eight_lanes = form_of(page).has_eight_lanes,
          .states_power_limits = unsigned_at(page, 144) != 0};
}

PowerUnit power_unit(const RegisterBlock& asked_in_microwatts, const RegisterBlock& asked_in_dbm) {
  // Between two reads a power drifts by a decibel at most.
  constexpr double most_drift = 20;
  bool differs = unsigned_at(asked_in_microwatts, 144) != unsigned_at(asked_in_dbm, 144);
  for (unsigned offset = 104; offset < 120; offset += 2) {
    differs |= signed_at(asked_in_microwatts, offset) > most_drift + std::max(0.0, signed_at(asked_in_dbm, offset));
  }
  return differs ? PowerUnit::microwatts : PowerUnit::whole_dbm;
}

Gauges decode_module(const RegisterBlock& page, std::optional<PowerUnit> unit, const LaneMap& lanes) {
  Gauges module;
  add_identity(page, module);
  if (is_monitored(page, 0, 84, 2) && celsius_at(page, 84) != 0) {
    module.add(Gauge::module_temperature, celsius_at(page, 84));
    add_limits(page, 136, celsius_at, Gauge::temperature_low_alarm, Gauge::temperature_high_alarm, module);
  }
  if (is_monitored(page, 1, 86, 2) && volts_at(page, 86) != 0) {
    module.add(Gauge::module_voltage, volts_at(page, 86));
    add_limits(page, 140, volts_at, Gauge::voltage_low_alarm, Gauge::voltage_high_alarm, module);
  }
  const Conversion power = unit == PowerUnit::microwatts ? dbm_from_steps_of(1) : whole_dbm_at;
  const Conversion bias = milliamperes_times(1U << get(page, bits_at(162, 3, 2)));
  for (const LaneMonitor& each : kLaneMonitors) {
    const bool is_bias = each.monitor.value == Gauge::tx_bias;
    if (!has_monitor(page, each) || !(is_bias || unit)) continue;
    const Conversion& convert = is_bias ? bias : power;
    add_lanes(page, each.offset, convert, each.monitor.value, lanes, module);
    add_limits(page, each.limits, convert, each.monitor.low_alarm, each.monitor.high_alarm, module);
  }
  add_lane_numbers(lanes, module);
  return module;
}

void Sff8636Memory::store(MemoryRange range, Bytes attribute) {
  const MemorySpan span = span_of(range);
  std::ranges::copy(attribute.subspan(kCableDataOffset, span.size),
                    (span.page == 3 ? page3_ : page0_).begin() + span.address);
}

bool Sff8636Memory::is_sff8636() const { return page0_[0] == 0x0C || page0_[0] == 0x0D || page0_[0] == 0x11; }

std::vector<MemoryRange> Sff8636Memory::ranges() const {
  using enum MemoryRange;
  const bool has_only_page0 = get(page0_, bits_at(2, 2, 2)) != 0;
  if (has_only_page0) return {vendor, serial, monitors};
  return {vendor, serial, monitors, supply_limits, lane_limits};
}

Gauges Sff8636Memory::decode(const LaneMap& lanes) const {
  constexpr unsigned no_separable_connector = 0x23;
  const ModuleKind kind =
      copper_of(page0_[147] >> 4)
          .value_or(page0_[130] == no_separable_connector ? ModuleKind::active_cable : ModuleKind::transceiver);
  Gauges module;
  module.add_known(Gauge::module_vendor, padded_text(page0_, 148, 16));
  module.add_known(Gauge::module_part, padded_text(page0_, 168, 16));
  module.add_known(Gauge::module_revision, padded_text(page0_, 184, 2));
  module.add_known(Gauge::module_serial, padded_text(page0_, 196, 16));
  module.add_known(Gauge::module_date, date_at(page0_, 212));
  module.add_known(Gauge::module_kind, word(kind));
  module.add(Gauge::module_form, page0_[0] == 0x11 ? "QSFP28" : page0_[0] == 0x0D ? "QSFP+" : "QSFP");
  // Of a transceiver, that byte is how far it can reach.
  if (kind != ModuleKind::transceiver) add_if_positive(Gauge::module_length, page0_[146], module);
  if (kind == ModuleKind::passive_copper) return module;

  const auto add_own_limits = [&](unsigned offset, const Conversion& convert, const ModuleMonitor& monitor) {
    add_limits(page3_, offset, convert, monitor.low_alarm, monitor.high_alarm, module);
    add_limits(page3_, offset + 4, convert, monitor.low_warning, monitor.high_warning, module);
  };
  if (celsius_at(page0_, 22) != 0) module.add(Gauge::module_temperature, celsius_at(page0_, 22));
  add_if_positive(Gauge::module_voltage, volts_at(page0_, 26), module);
  add_own_limits(128, celsius_at, kTemperatureMonitor);
  add_own_limits(144, volts_at, kVoltageMonitor);
  if (is_copper(kind)) return module;

  add_if_positive(Gauge::module_wavelength, unsigned_at(page0_, 186) / 20, module);
  // Many active cables measure nothing by lane.
  if (std::ranges::max(Bytes(page0_).subspan(34, 24)) == 0) return module;
  const auto add_monitor = [&](unsigned offset, unsigned limits, const Conversion& convert,
                               const ModuleMonitor& monitor) {
    add_lanes(page0_, offset, convert, monitor.value, lanes, module);
    add_own_limits(limits, convert, monitor);
  };
  add_monitor(34, 176, dbm_from_steps_of(0.1), kRxPowerMonitor);
  add_monitor(42, 184, milliamperes_times(1), kBiasMonitor);
  if (get(page0_, bits_at(220, 2, 2)) != 0) add_monitor(50, 192, dbm_from_steps_of(0.1), kTxPowerMonitor);
  add_lane_numbers(lanes, module);
  return module;
}

}  // namespace fabric_inspect::mad
