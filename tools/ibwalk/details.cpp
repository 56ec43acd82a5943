#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <utility>

#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/table.hpp"
#include "ibwalk/physical_tables.hpp"
#include "ibwalk/reports.hpp"
#include "model/counters.hpp"
#include "model/panel.hpp"

namespace fabric_inspect::cli {
namespace {

Cell state_of(const LinkEnd& link) {
  if (link.state == PortState::active) return link.state;
  if (link.state == PortState::down && link.physical_state) return {word(*link.physical_state), Tone::dim};
  return link.state ? Cell(word(*link.state), Tone::warning) : Cell(std::nullopt);
}

std::string describe_lids(const Address& address) {
  if (!address.lid) return "no LID";
  const unsigned last = raw(*address.lid) + (1U << address.lmc.value_or(0)) - 1;
  if (last == raw(*address.lid)) return fmt::format("LID {}", last);
  return fmt::format("LIDs {} to {} (LMC {})", raw(*address.lid), last, *address.lmc);
}

void print_facts(std::ostream& out, const Fabric& fabric, NodeIndex index) {
  const Node& node = fabric.nodes[index];
  Table facts({{}, {}});
  const std::string_view management = !node.managed ? "" : *node.managed ? ", managed" : ", unmanaged";
  facts.add_row({"Kind", fmt::format("{}{}", word(node.kind), management)});
  facts.add_row({"Model", node.model()});
  if (*node.mapped_name) facts.add_row({"Description", node.description});
  facts.add_row({"GUID", node.id});
  if (node.system_guid != node.id.guid) facts.add_row({"System GUID", node.system_guid});
  for (const Port& port : node.ports) {
    const std::string guid = port.address->port_guid ? ", port GUID " + to_string(*port.address->port_guid) : "";
    facts.add_row(
        {node.is_switch() ? "Address" : fmt::format("Port {}", port.number), describe_lids(port.address) + guid});
    if (node.is_switch()) break;
  }
  if (node.firmware)
    facts.add_row({"Firmware", fmt::format("{} {}", to_string(node.firmware->version), node.firmware->psid)});
  if (node.firmware.missing()) facts.add_row({"Firmware", {node.firmware.why_missing().detail, Tone::warning}});
  for (const auto& [kind, reading] : node.gauges) {
    for (const GaugeInfo& row : gauges_of(kind)) {
      if (reading && !reading->describe(row.gauge).empty()) facts.add_row({row.name, reading->describe(row.gauge)});
    }
    if (!reading) facts.add_row({info(kind).noun, {reading.why_missing().detail, Tone::warning}});
  }
  for (const SubnetManager& manager : fabric.managers.value_or(std::vector<SubnetManager>{})) {
    if (manager.at.node == index) facts.add_row({"Subnet manager", manager.state});
  }
  for (const Gap& gap : fabric.gaps) {
    if (gap.at && gap.at->node == index) facts.add_row({"Gap", {describe(fabric, gap), Tone::bad}});
  }
  facts.print(out, 2);
}

void print_ports(std::ostream& out, const Fabric& fabric, const Node& node, std::span<const Port> shown) {
  const bool has_labels = std::ranges::any_of(
      shown, [&](const Port& port) { return number_and_label(node, port.number) != std::to_string(port.number); });
  std::vector<Column> columns{{"PORT", Align::right}, {"STATE"}, {"RATE"}, {"ENABLED"}, {"SUPPORTED"},
                              {"MTU", Align::right},  {"PEER"}};
  if (has_labels) columns.insert(columns.begin() + 1, {"LABEL"});
  Table ports(columns);
  for (const Port& port : shown) {
    const LinkEnd& link = port.link;
    const Cell peer = port.peer              ? Cell(fabric.label(*port.peer))
                      : port.is_unexplored() ? Cell("not seen", Tone::bad)
                                             : Cell(std::nullopt);
    std::vector<Cell> row{port.number,
                          state_of(link),
                          port.peer ? Cell(fabric.reported_rate(*port.peer)) : link.rate(),
                          best_of(link.widths_enabled, link.speeds_enabled),
                          best_of(link.widths_supported, link.speeds_supported),
                          link.mtu,
                          peer};
    const std::string label = panel_label(node, port.number);
    if (has_labels) row.insert(row.begin() + 1, label.empty() ? Cell(std::nullopt) : Cell(label));
    ports.add_row(std::move(row));
  }
  ports.print(out, 2);
}

bool was_asked_for_counters(const Port& port) { return port.counters.was_asked(); }

Cell count_of(const Port& port, Counter counter) {
  if (port.counters.missing()) return {"not read", Tone::warning};
  const auto total = port.counters ? port.counters->values[counter] : std::nullopt;
  if (!total) return std::nullopt;
  return {describe_count(*total, port.counters->values.is_saturated(counter)),
          is_error(counter) && *total > 0 ? Tone::bad : Tone::plain};
}

/// A bad cable often shows at one end only.
void print_counters_of_link(std::ostream& out, const Fabric& fabric, const Port& port) {
  const Port nobody;
  const Port& far = port.peer ? fabric.port(*port.peer) : nobody;
  Table counts({{"COUNTER"},
                {fmt::format("port {}", port.number), Align::right},
                {port.peer ? fabric.label(*port.peer) : "PEER", Align::right}});
  for (const Counter counter : kCounters) {
    const bool is_data = counter == Counter::tx_data || counter == Counter::rx_data;
    counts.add_row({fmt::format("{}{}", info(counter).name, is_data ? ", in 4 bytes" : ""), count_of(port, counter),
                    count_of(far, counter)});
  }
  out << '\n';
  counts.print(out, 2);
}

/// A folder of ibdiagnet's can hold cable records of another run.
std::optional<std::string> own_date(const Fabric& fabric, const Reading<Gauges>& reading) {
  if (!reading || fabric.source != Provenance::ibdiagnet || reading->read_at == WallTime{}) return std::nullopt;
  return reading->read_at == fabric.taken_at ? std::nullopt : std::optional(to_rfc3339(reading->read_at));
}

void print_gauges_of_link(std::ostream& out, const Fabric& fabric, const Port& port) {
  const Port nobody;
  const Port& far = port.peer ? fabric.port(*port.peer) : nobody;
  Table table({{"READING"}, {fmt::format("port {}", port.number)}, {port.peer ? fabric.label(*port.peer) : "PEER"}});
  for (const ReadingKind kind : values_of<ReadingKind>()) {
    const Reading<Gauges>&here = port.gauges[kind], &there = far.gauges[kind];
    const auto cause = [](const Reading<Gauges>& reading) {
      return reading.missing() ? Cell(reading.why_missing().detail, Tone::warning) : Cell(std::nullopt);
    };
    if (here.missing() || there.missing())
      table.add_row({fmt::format("no {}", info(kind).noun), cause(here), cause(there)});
    if (own_date(fabric, here) || own_date(fabric, there)) {
      table.add_row({{fmt::format("{} of another run", info(kind).noun), Tone::warning},
                     own_date(fabric, here),
                     own_date(fabric, there)});
    }
    for (const GaugeInfo& row : gauges_of(kind)) {
      const std::string near_text = here ? here->describe(row.gauge) : "",
                        far_text = there ? there->describe(row.gauge) : "";
      const auto cell = [](const std::string& text) { return text.empty() ? Cell(std::nullopt) : Cell(text); };
      if (!near_text.empty() || !far_text.empty()) table.add_row({row.name, cell(near_text), cell(far_text)});
    }
  }
  if (!table.empty()) table.print(out << '\n', 2);
}

void print_error_counts(std::ostream& out, std::span<const Port> shown) {
  Table errors({{"PORT", Align::right}, {"COUNTER"}, {"TOTAL", Align::right}});
  for (const Port& port : shown) {
    if (port.counters.missing())
      errors.add_row(
          {port.number, {fmt::format("not read: {}", word(*port.counters.missing())), Tone::warning}, std::nullopt});
    if (!port.counters) continue;
    for (const Counter counter : kCounters) {
      const std::uint64_t total = port.counters->values[counter].value_or(0);
      if (!is_error(counter) || total == 0) continue;
      errors.add_row(
          {port.number, info(counter).name, describe_count(total, port.counters->values.is_saturated(counter))});
    }
  }
  out << '\n';
  errors.empty() ? static_cast<void>(out << "  Every error counter that this switch gave is zero.\n")
                 : errors.print(out, 2);
}

}  // namespace

void print_details(std::ostream& out, const Fabric& fabric, const Shown& wanted) {
  std::string_view separator;
  for (const NodeIndex index : in_reading_order(fabric)) {
    if (!std::ranges::binary_search(wanted.nodes, index)) continue;
    out << std::exchange(separator, "\n") << paint(fabric.nodes[index].label(), Tone::heading) << '\n';
    print_facts(out, fabric, index);
    out << '\n';
    const Node& node = fabric.nodes[index];
    const std::span<const Port> shown = wanted.ports_of(node);
    print_ports(out, fabric, node, shown);
    const bool has_counters = std::ranges::any_of(shown, was_asked_for_counters);
    if (node.is_switch() && !wanted.port.has_port()) {
      if (has_counters) print_error_counts(out, shown);
      print_physical_ports(out, node);
      continue;
    }
    for (const Port& port : shown) {
      if (has_counters) print_counters_of_link(out, fabric, port);
      print_gauges_of_link(out, fabric, port);
    }
  }
}

}  // namespace fabric_inspect::cli
