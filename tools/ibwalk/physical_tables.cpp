#include "ibwalk/physical_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checks/fabric/physical/error_rates.hpp"
#include "common/table.hpp"
#include "exports/physical_inventory.hpp"
#include "model/naming.hpp"
#include "model/physical.hpp"

namespace fabric_inspect::cli {

namespace {

/// Of a reading without a value.
Cell absence_of(const Reading<Gauges>& reading) {
  if (reading || !reading.missing()) return std::nullopt;
  if (reading.missing() == Cause::no_module) return {"no module", Tone::dim};
  if (reading.missing() == Cause::unsupported) return {"not supported", Tone::dim};
  return {fmt::format("not read: {}", word(*reading.missing())), Tone::warning};
}

std::string gauge_text(const GaugeReadings& readings, Gauge gauge) {
  const Reading<Gauges>& reading = readings[info(gauge).reading];
  const std::optional<double> number = exports::least_of(reading, gauge);
  if (!number) return reading ? reading->describe(gauge) : "";
  if (gauge == Gauge::raw_ber || gauge == Gauge::effective_ber || gauge == Gauge::symbol_ber)
    return checks::describe_ber(*number);
  if (gauge == Gauge::rx_power) return fmt::format("{:.1f}", *number);
  return gauge == Gauge::module_length ? fmt::format("{:g}", *number) : fmt::format("{:.0f}", *number);
}

Cell gauge_cell(const GaugeReadings& readings, Gauge gauge) {
  const std::string text = gauge_text(readings, gauge);
  return text.empty() ? Cell(std::nullopt) : Cell(text);
}

/// The first column of a reading also says why there is none.
Cell gauge_or_absence(const GaugeReadings& readings, Gauge gauge) {
  const Reading<Gauges>& reading = readings[info(gauge).reading];
  return reading ? gauge_cell(readings, gauge) : absence_of(reading);
}

/// "near / far". What both ends have alike stands once, if `may_merge`.
Cell both_ends(const Cell& near, const std::optional<Cell>& far, bool may_merge) {
  if (!far || (near.text == far->text && (may_merge || near.tone != Tone::plain))) return near;
  return {fmt::format("{} / {}", near.text, far->text), near.tone == Tone::warning   ? near.tone
                                                        : far->tone == Tone::warning ? far->tone
                                                                                     : Tone::plain};
}

Cell fans_of(const Reading<Gauges>& sensors) {
  const std::vector<std::string_view> states =
      sensors ? sensors->texts(Gauge::fan_states) : std::vector<std::string_view>{};
  const auto known = std::ranges::count_if(states, [](std::string_view state) { return !state.empty(); });
  const auto sound = std::ranges::count(states, health::kOk);
  if (known == 0) return std::nullopt;
  return {fmt::format("{} of {} OK", sound, states.size()), sound < known ? Tone::bad : Tone::plain};
}

Cell fan_speeds_of(const Reading<Gauges>& sensors) {
  const std::optional<double> least = exports::least_of(sensors, Gauge::fan_rpm);
  if (!least) return std::nullopt;
  return fmt::format("{:.0f}-{:.0f}", *least, *std::ranges::max(sensors->numbers(Gauge::fan_rpm)));
}

Cell watts_of(const Reading<Gauges>& sensors) {
  if (!exports::least_of(sensors, Gauge::supply_watts)) return std::nullopt;
  double total = 0;
  for (const std::optional<double> watts : sensors->numbers(Gauge::supply_watts)) total += watts.value_or(0);
  return fmt::format("{:.0f}", total);
}

}  // namespace

void print_cables(std::ostream& out, const Inventory& inventory, std::optional<Format> format) {
  const Fabric& fabric = inventory.fabric;
  const std::vector<exports::CableRow> rows = exports::cable_rows(fabric, inventory.tiers);
  if (format)
    return (format == Format::csv ? exports::write_cables_csv : exports::write_cables_json)(out, fabric, rows);

  Table table({{"FROM"},
               {"TO"},
               {"RATE"},
               {"KIND"},
               {"M", Align::right},
               {"VENDOR"},
               {"PART"},
               {"SERIAL"},
               {"TEMP C"},
               {"LEAST RX dBm"},
               {"RAW BER"},
               {"EFFECTIVE BER"}});
  for (const exports::CableRow& row : rows) {
    const auto place = [&](PortRef end) { return fmt::format("{}:{}", distinct_label(fabric.node(end)), end.port); };
    const auto of_ends = [&](auto cell_of, Gauge gauge, bool may_merge) {
      return both_ends(cell_of(fabric.port(row.from).gauges, gauge),
                       row.to ? std::optional(cell_of(fabric.port(*row.to).gauges, gauge)) : std::nullopt, may_merge);
    };
    std::vector<Cell> cells{place(row.from), row.to ? Cell(place(*row.to)) : Cell("no link", Tone::dim),
                            fabric.rate(row.from), of_ends(gauge_or_absence, Gauge::module_kind, true)};
    for (const Gauge gauge : {Gauge::module_length, Gauge::module_vendor, Gauge::module_part, Gauge::module_serial})
      cells.push_back(of_ends(gauge_cell, gauge, true));
    for (const Gauge gauge : {Gauge::module_temperature, Gauge::rx_power})
      cells.push_back(of_ends(gauge_cell, gauge, false));
    cells.push_back(of_ends(gauge_or_absence, Gauge::raw_ber, false));
    cells.push_back(of_ends(gauge_cell, Gauge::effective_ber, false));
    table.add_row(std::move(cells));
  }
  table.print(out);
}

void print_sensors(std::ostream& out, const Inventory& inventory, std::optional<Format> format) {
  const Fabric& fabric = inventory.fabric;
  const std::vector<NodeIndex> rows = exports::sensor_rows(fabric, inventory.tiers);
  if (format)
    return (format == Format::csv ? exports::write_sensors_csv : exports::write_sensors_json)(out, fabric, rows);

  Table table({{"NAME"},
               {"MODEL"},
               {"TEMP C", Align::right},
               {"LIMIT", Align::right},
               {"PART"},
               {"SERIAL"},
               {"FANS"},
               {"RPM"},
               {"SUPPLIES"},
               {"WATTS", Align::right}});
  for (const NodeIndex index : rows) {
    const Node& node = fabric.nodes[index];
    const Reading<Gauges>& sensors = node.gauges[ReadingKind::sensors];
    table.add_row({distinct_label(node), node.model(), gauge_or_absence(node.gauges, Gauge::chip_temperature),
                   gauge_cell(node.gauges, Gauge::chip_temperature_limit), gauge_cell(node.gauges, Gauge::device_part),
                   gauge_cell(node.gauges, Gauge::device_serial), fans_of(sensors), fan_speeds_of(sensors),
                   gauge_cell(node.gauges, Gauge::supply_status), watts_of(sensors)});
  }
  table.print(out);
}

void print_physical_ports(std::ostream& out, const Node& node) {
  Table table({{"PORT", Align::right},
               {"PART"},
               {"SERIAL"},
               {"TEMP C", Align::right},
               {"LEAST RX dBm", Align::right},
               {"FEC"},
               {"RAW BER"},
               {"EFFECTIVE"},
               {"SYMBOL"},
               {"DOWN, OR LAST DOWN"}});
  for (const Port& port : node.ports) {
    const GaugeReadings& read = port.gauges;
    const Reading<Gauges>& module = read[ReadingKind::module];
    if (!port.link->has_link() && !module && !is_lack(module.missing())) continue;
    if (!module.was_asked() && !read[ReadingKind::physical].was_asked()) continue;
    table.add_row({port.number, gauge_or_absence(read, Gauge::module_part), gauge_cell(read, Gauge::module_serial),
                   gauge_cell(read, Gauge::module_temperature), gauge_cell(read, Gauge::rx_power),
                   gauge_or_absence(read, Gauge::phy_fec), gauge_cell(read, Gauge::raw_ber),
                   gauge_cell(read, Gauge::effective_ber), gauge_cell(read, Gauge::symbol_ber),
                   gauge_cell(read, gauge_text(read, Gauge::down_status).empty() ? Gauge::link_down_reason
                                                                                 : Gauge::down_status)});
  }
  if (!table.empty()) table.print(out << '\n', 2);
}

}  // namespace fabric_inspect::cli
