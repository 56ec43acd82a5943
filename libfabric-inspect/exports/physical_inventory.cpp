#include "exports/physical_inventory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "checks/fabric/physical/error_rates.hpp"
#include "json/writer.hpp"
#include "model/physical.hpp"
#include "saved/snapshot_readings.hpp"
#include "topology/cables.hpp"

namespace fabric_inspect::exports {

namespace {

constexpr std::array kEndGauges{
    Gauge::module_vendor,   Gauge::module_part,     Gauge::module_serial,      Gauge::module_kind,
    Gauge::module_length,   Gauge::module_firmware, Gauge::module_temperature, Gauge::module_voltage,
    Gauge::phy_fec,         Gauge::raw_ber,         Gauge::effective_ber,      Gauge::symbol_ber,
    Gauge::seconds_counted, Gauge::link_down_reason};
constexpr std::array kWeakestLanes{Gauge::rx_power, Gauge::tx_power};
constexpr std::array kEndReadings{ReadingKind::module, ReadingKind::physical};

std::string csv_number(std::optional<double> number) { return number ? fmt::format("{:.8g}", *number) : ""; }

std::string csv_gauge(const GaugeReadings& readings, Gauge gauge) {
  const GaugeInfo& row = info(gauge);
  const Reading<Gauges>& reading = readings[row.reading];
  if (!reading) return "";
  return row.is_list() || row.type == GaugeInfo::Type::text ? csv_cell(reading->describe(gauge))
                                                            : csv_number(reading->number(gauge));
}

std::string csv_cause(const Reading<Gauges>& reading) {
  return reading.missing() ? std::string(word(*reading.missing())) : "";
}

std::vector<std::string> end_headings(std::string_view side) {
  std::vector<std::string> headings{"name", "port", "guid"};
  for (const Gauge gauge : kEndGauges) headings.emplace_back(info(gauge).key);
  for (const Gauge gauge : kWeakestLanes) headings.push_back(fmt::format("least_{}", info(gauge).key));
  for (const ReadingKind kind : kEndReadings) headings.push_back(fmt::format("{}_missing", word(kind)));
  headings.emplace_back("module_read_at");
  for (std::string& heading : headings) heading = fmt::format("{}_{}", side, heading);
  return headings;
}

std::vector<std::string> end_cells(const Fabric& fabric, PortRef end) {
  const GaugeReadings& readings = fabric.port(end).gauges;
  std::vector<std::string> cells{csv_cell(fabric.node(end).label()), std::to_string(end.port),
                                 to_string(fabric.node(end).id.guid)};
  for (const Gauge gauge : kEndGauges) cells.push_back(csv_gauge(readings, gauge));
  for (const Gauge gauge : kWeakestLanes) cells.push_back(csv_number(least_of(readings[ReadingKind::module], gauge)));
  for (const ReadingKind kind : kEndReadings) cells.push_back(csv_cause(readings[kind]));
  const Reading<Gauges>& module = readings[ReadingKind::module];
  cells.push_back(module ? to_rfc3339(std::chrono::floor<std::chrono::seconds>(module->read_at)) : "");
  return cells;
}

std::string_view serial_in(const Port& port) {
  const Reading<Gauges>& module = port.gauges[ReadingKind::module];
  return module ? module->text(Gauge::module_serial).value_or("") : "";
}

void write_cable_end(json::Writer& json, const Fabric& fabric, PortRef end) {
  const Node& node = fabric.node(end);
  const std::string_view serial = serial_in(fabric.port(end));
  json.identity(node.id);
  json.member("name", node.label());
  json.member("port", end.port);
  json.array("shares_module_with", [&] {
    for (const Port& other : node.ports) {
      if (other.number != end.port && !serial.empty() && serial_in(other) == serial) json.value(other.number);
    }
  });
  saved::write_slow_readings(json, fabric.port(end).gauges, {});
}

void write_listing(std::ostream& out, std::string_view schema, const Fabric& fabric, auto write_rows) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", schema);
    json.member("source", fabric.source);
    json.member("taken_at", fabric.taken_at);
    json.member("complete", fabric.is_complete());
    write_rows(json);
  });
}

std::optional<std::string> rate_of_row(const Fabric& fabric, const CableRow& row) {
  const std::optional<LinkRate> rate = fabric.rate(row.from);
  return rate ? std::optional(to_string(*rate)) : std::nullopt;
}

}  // namespace

std::vector<CableRow> cable_rows(const Fabric& fabric, const topology::Tiers& tiers) {
  std::vector<CableRow> rows;
  for (const auto [from, to] : topology::cables_in_display_order(fabric, tiers)) rows.push_back({from, to});
  for (const NodeIndex node : topology::display_order(fabric, tiers)) {
    // The idle half of a twin module is no cable of its own.
    std::set<std::string_view> listed;
    for (const Port& port : fabric.nodes[node].ports) {
      if (port.peer) listed.insert(serial_in(port));
    }
    for (const Port& port : fabric.nodes[node].ports) {
      if (port.peer || !port.gauges[ReadingKind::module]) continue;
      if (serial_in(port).empty() || listed.insert(serial_in(port)).second)
        rows.push_back({{node, port.number}, std::nullopt});
    }
  }
  return rows;
}

std::vector<NodeIndex> sensor_rows(const Fabric& fabric, const topology::Tiers& tiers) {
  std::vector<NodeIndex> rows = topology::display_order(fabric, tiers);
  std::erase_if(rows, [&](NodeIndex node) { return fabric.nodes[node].is_inside_a_switch(); });
  std::ranges::stable_partition(rows, [&](NodeIndex node) { return fabric.nodes[node].is_switch(); });
  return rows;
}

std::optional<double> least_of(const Reading<Gauges>& reading, Gauge list) {
  std::optional<double> least;
  if (!reading) return least;
  for (const std::optional<double> number : reading->numbers(list)) {
    if (number && (!least || number < least)) least = number;
  }
  return least;
}

void write_cables_csv(std::ostream& out, const Fabric& fabric, std::span<const CableRow> rows) {
  const std::vector<std::string> no_end(end_headings("to").size());
  out << fmt::format("{},{},rate\n", join(end_headings("from"), ","), join(end_headings("to"), ","));
  for (const CableRow& row : rows) {
    out << fmt::format("{},{},{}\n", fmt::join(end_cells(fabric, row.from), ","),
                       fmt::join(row.to ? end_cells(fabric, *row.to) : no_end, ","),
                       rate_of_row(fabric, row).value_or(""));
  }
}

void write_cables_json(std::ostream& out, const Fabric& fabric, std::span<const CableRow> rows) {
  const Observation observation(fabric);
  write_listing(out, "fabric-inspect/cables/1", fabric, [&](json::Writer& json) {
    json.objects("cables", rows, [&](const CableRow& row) {
      json.member("rate", rate_of_row(fabric, row));
      json.member("margin_decades", row.to ? checks::margin_of(observation, {row.from, *row.to}) : std::nullopt);
      json.objects("ends", row.to ? std::vector{row.from, *row.to} : std::vector{row.from},
                   [&](PortRef end) { write_cable_end(json, fabric, end); });
    });
  });
}

void write_sensors_csv(std::ostream& out, const Fabric& fabric, std::span<const NodeIndex> rows) {
  out << "name,guid,kind,model";
  for (const GaugeInfo& gauge : gauges_of(ReadingKind::sensors)) out << ',' << gauge.key;
  out << ",sensors_missing\n";
  for (const NodeIndex index : rows) {
    const Node& node = fabric.nodes[index];
    out << fmt::format("{},{},{},{}", csv_cell(node.label()), to_string(node.id.guid), word(node.kind),
                       csv_cell(node.model().value_or("")));
    for (const GaugeInfo& gauge : gauges_of(ReadingKind::sensors)) out << ',' << csv_gauge(node.gauges, gauge.gauge);
    out << ',' << csv_cause(node.gauges[ReadingKind::sensors]) << '\n';
  }
}

void write_sensors_json(std::ostream& out, const Fabric& fabric, std::span<const NodeIndex> rows) {
  write_listing(out, "fabric-inspect/sensors/1", fabric, [&](json::Writer& json) {
    json.objects("devices", rows, [&](NodeIndex index) {
      const Node& node = fabric.nodes[index];
      json.identity(node.id);
      json.member("name", node.label());
      json.member("kind", node.kind);
      json.member("model", node.model());
      saved::write_slow_readings(json, node.gauges, {});
    });
  });
}

}  // namespace fabric_inspect::exports
