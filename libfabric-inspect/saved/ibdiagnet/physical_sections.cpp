#include "saved/ibdiagnet/physical_sections.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "model/physical.hpp"
#include "saved/ibdiagnet/cables.hpp"
#include "saved/limits.hpp"

namespace fabric_inspect::saved {

namespace {

/// Far more than any device has, and no more than a snapshot's list holds.
constexpr std::size_t kMostOfAPart = 64;

/// A mantissa and, in the next field, a negative exponent.
std::optional<double> ber_in_fields(TableRow& row, unsigned first) {
  const auto field = [&](unsigned number) {
    return parse_decimal_or_hex<std::uint8_t>(row.cell(fmt::format("field{}", number)));
  };
  const auto mantissa = field(first), exponent = field(first + 1);
  if (!mantissa || exponent.value_or(0) == 0) return std::nullopt;
  return leading_number(fmt::format("{}e-{}", *mantissa, *exponent));
}

Gauges error_rates_of(TableRow& row) {
  Gauges rates;
  add_ber(rates, Gauge::raw_ber, ber_in_fields(row, 12));
  add_ber(rates, Gauge::effective_ber, ber_in_fields(row, 14));
  add_ber(rates, Gauge::symbol_ber, ber_in_fields(row, 16));
  return rates;
}

void add_chip_temperature(Gauges& sensors, std::string_view text) {
  const auto whole = parse_decimal_or_hex<std::uint8_t>(text);
  const std::optional<double> celsius = whole ? std::optional<double>(*whole) : leading_number(text);
  if (celsius > 0 && celsius < 200 && !sensors.number(Gauge::chip_temperature))
    sensors.add(Gauge::chip_temperature, *celsius);
}

void read_temperature(TableRow& row, Gauges& sensors) { add_chip_temperature(sensors, row.cell("currenttemperature")); }

/// Sensor 0 is the chip's.
void read_sensor(TableRow& row, Gauges& sensors) {
  if (parse_decimal_or_hex<unsigned>(row.cell("sensorindex")) == 0U)
    add_chip_temperature(sensors, row.cell("temperature"));
}

void read_identity(TableRow& row, Gauges& sensors) {
  for (const auto& [gauge, key] : {std::pair(Gauge::device_serial, "serialnumber"),
                                   {Gauge::device_part, "partnumber"},
                                   {Gauge::device_revision, "revision"},
                                   {Gauge::device_product, "productname"}}) {
    if (!sensors.text(gauge)) sensors.add_known(gauge, row.text(key));
  }
}

void read_fan(TableRow& row, Gauges& sensors) {
  const auto number = parse_decimal_or_hex<std::uint8_t>(row.cell("sensorindex"));
  const auto rpm = parse_decimal_or_hex<std::uint16_t>(row.cell("fanspeed"));
  if (!number || !rpm || sensors.numbers(Gauge::fan_rpm).size() == kMostOfAPart) return;
  sensors.add(Gauge::fan_numbers, *number);
  sensors.add(Gauge::fan_rpm, *rpm);
}

/// Empty for any word that is not known to mean either.
std::string health_of(std::string_view text) {
  const std::string state = lower_case(text);
  return std::string(state == "ok" ? health::kOk : state == "error" ? health::kError : "");
}

}  // namespace

bool PhysicalSections::read_supply(TableRow& row) {
  const std::optional<Guid> guid = row.guid("nodeguid");
  if (!guid) return false;
  auto& supplies = supplies_[*guid];
  check_saved_limit(file_, supplies_.size(), kMostSavedNodes, "nodes");
  const auto index = row.number<std::uint8_t>("psuindex").value_or(static_cast<std::uint8_t>(supplies.size()));
  if (index >= kMostOfAPart) return false;
  Supply& supply = supplies[index] = {.status = std::string(health::kAbsent), .serial = row.text("serialnumber")};
  if (lower_case(row.cell("ispresent")) == "no") return true;
  supply.status = supply.output = health_of(row.cell("dcstate"));
  supply.fan = health_of(row.cell("fanstate"));
  for (const char* column : {"alertstate", "temperaturestate"}) {
    if (health_of(row.cell(column)) == health::kError) supply.status = health::kError;
  }
  return true;
}

SectionOpener PhysicalSections::each_node(void (*read)(TableRow& row, Gauges& sensors)) {
  return each_row([this, read](TableRow& row, std::size_t) {
    const std::optional<Guid> guid = row.guid("nodeguid");
    if (guid) read(row, sensors_[*guid]);
    check_saved_limit(file_, sensors_.size(), kMostSavedNodes, "nodes");
    return guid.has_value();
  });
}

std::vector<SectionReader> PhysicalSections::readers() {
  const auto add_module = [this](TableRow& row, PortKey key) {
    std::optional<Gauges> module = read_module([&](std::string_view name) { return row.cell(name); });
    if (module) add_record(modules_, {key.node.guid, key.port, std::move(*module)}, file_);
  };
  const auto add_rates = [this](TableRow& row, PortKey key) {
    if (Gauges rates = error_rates_of(row); !rates.empty())
      add_record(error_rates_, {key.node.guid, key.port, std::move(rates)}, file_);
  };
  return {{"CABLE_INFO", each_port(add_module)},
          {"PHY_DB16", each_port(add_rates)},
          {"TEMP_SENSING", each_node(read_temperature)},
          {"TEMPERATURE_SENSORS", each_node(read_sensor)},
          {"SYSTEM_GENERAL_INFORMATION", each_node(read_identity)},
          {"FANS_SPEED", each_node(read_fan)},
          {"POWER_SUPPLIES", each_row([this](TableRow& row, std::size_t) { return read_supply(row); })}};
}

void PhysicalSections::attach(Fabric& fabric, const PortFinder& finder, WallTime read_at) {
  for (auto& [guid, supplies] : supplies_) {
    // A supply is known by its place in the list, so a number that is not used keeps its place.
    for (std::uint8_t index = 0; !supplies.empty() && index <= supplies.rbegin()->first; ++index) {
      const Supply& supply = supplies[index];
      sensors_[guid].add(Gauge::supply_status, supply.status);
      sensors_[guid].add(Gauge::supply_output, supply.output);
      sensors_[guid].add(Gauge::supply_fan, supply.fan);
      sensors_[guid].add(Gauge::supply_serial, supply.serial);
    }
  }
  GaugeRecords sensors;
  for (auto& [guid, gauges] : sensors_) {
    if (!gauges.empty()) sensors.push_back({guid, 0, std::move(gauges)});
  }
  attach_gauges(fabric, finder, ReadingKind::sensors, std::move(sensors), read_at);
  attach_gauges(fabric, finder, ReadingKind::module, std::move(modules_), read_at);
  attach_gauges(fabric, finder, ReadingKind::physical, std::move(error_rates_), read_at);
}

}  // namespace fabric_inspect::saved
