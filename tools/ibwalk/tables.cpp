#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "common/run.hpp"
#include "common/table.hpp"
#include "ibwalk/reports.hpp"
#include "model/naming.hpp"
#include "model/panel.hpp"
#include "topology/lookup.hpp"

namespace fabric_inspect::cli {
namespace {

Cell ports_up(const Node& node) {
  const std::size_t up = count_ports_up(node);
  return node.port_count ? Cell(fmt::format("{}/{}", up, *node.port_count)) : Cell(up);
}

Cell link_state(const Fabric& fabric, PortRef end) {
  const Port& port = fabric.port(end);
  if (!port.peer && port.is_unexplored()) return {"not seen", Tone::bad};
  if (!port.peer) return {port.link->physical_state ? word(*port.link->physical_state) : "down", Tone::dim};
  const std::optional<PortState> state = state_of_link(fabric, end);
  return state ? Cell(word(*state), state == PortState::active ? Tone::plain : Tone::warning) : Cell(std::nullopt);
}

}  // namespace

std::size_t count_ports_up(const Node& node) {
  return static_cast<std::size_t>(
      std::ranges::count_if(node.ports, [](const Port& port) { return port.peer || port.link->has_link(); }));
}

std::optional<PortState> state_of_link(const Fabric& fabric, PortRef end) {
  const Port& port = fabric.port(end);
  const auto a = port.link->state, b = port.peer ? fabric.port(*port.peer).link->state : std::nullopt;
  return a && b ? std::min(a, b) : std::max(a, b);
}

std::vector<NodeIndex> in_reading_order(const Fabric& fabric) {
  std::vector<std::string> labels;
  labels.reserve(fabric.nodes.size());
  for (const Node& node : fabric.nodes) labels.push_back(node.label());
  std::vector<NodeIndex> order(fabric.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](NodeIndex a, NodeIndex b) {
    const NodeKind a_kind = fabric.nodes[a].kind, b_kind = fabric.nodes[b].kind;
    return a_kind != b_kind ? a_kind < b_kind : natural_less(labels[a], labels[b]);
  });
  return order;
}

void print_nodes(std::ostream& out, const Fabric& fabric) {
  const bool has_firmware =
      std::ranges::any_of(fabric.nodes, [](const Node& node) { return static_cast<bool>(node.firmware); });
  std::vector<Column> columns{{"GUID"}, {"KIND"}, {"MODEL"}, {"LID", Align::right}, {"PORTS", Align::right}, {"NAME"}};
  if (has_firmware) columns.insert(columns.end() - 1, {{"FIRMWARE"}, {"PSID"}});
  Table table(columns);
  for (const NodeIndex index : in_reading_order(fabric)) {
    const Node& node = fabric.nodes[index];
    std::vector<Cell> row{node.id, node.kind, node.model(), node.lid(), ports_up(node), node.name()};
    if (node.firmware) row.insert(row.end() - 1, {node.firmware->version, node.firmware->psid});
    if (has_firmware && !node.firmware) row.insert(row.end() - 1, 2, std::nullopt);
    table.add_row(std::move(row));
  }
  table.print(out);
}

Shown find_shown(const Fabric& fabric, std::string_view thing) {
  if (thing.empty()) {
    Shown all{std::vector<NodeIndex>(fabric.nodes.size())};
    std::iota(all.nodes.begin(), all.nodes.end(), 0);
    return all;
  }
  if (auto nodes = topology::look_up_node(fabric, thing); !nodes.empty()) return {std::move(nodes)};
  auto nodes = fabric.gaps.empty() ? topology::look_up_or_throw(fabric, thing) : topology::look_up(fabric, thing);
  if (nodes.empty()) warn(fmt::format("'{}' is not in the part of the fabric that was seen", printable(thing)));
  return {std::move(nodes), split_port(thing)};
}

std::vector<PortRef> list_links(const Fabric& fabric, const Shown& shown, bool with_down_ports) {
  std::vector<PortRef> ends;
  std::vector<bool> is_listed(fabric.nodes.size());
  const bool lists_whole_nodes = !shown.port.has_port();
  for (const NodeIndex index : in_reading_order(fabric)) {
    if (!std::ranges::binary_search(shown.nodes, index)) continue;
    for (const Port& port : shown.ports_of(fabric.nodes[index])) {
      const bool is_repeat =
          port.peer && lists_whole_nodes &&
          (is_listed[port.peer->node] || (port.peer->node == index && port.peer->port < port.number));
      if (!is_repeat && (port.peer || with_down_ports)) ends.push_back({index, port.number});
    }
    is_listed[index] = true;
  }
  return ends;
}

void print_links(std::ostream& out, const Fabric& fabric, std::span<const PortRef> ends) {
  Table table({{"FROM"}, {"PORT", Align::right}, {"RATE"}, {"STATE"}, {"PORT", Align::right}, {"TO"}});
  for (const PortRef end : ends) {
    const std::optional<PortRef> peer = fabric.port(end).peer;
    table.add_row({distinct_label(fabric.node(end)), number_and_label(fabric.node(end), end.port),
                   fabric.reported_rate(end), link_state(fabric, end),
                   peer ? Cell(number_and_label(fabric.node(*peer), peer->port)) : std::nullopt,
                   peer ? Cell(distinct_label(fabric.node(*peer))) : std::nullopt});
  }
  table.print(out);
}

void print_gaps(std::ostream& out, const Fabric& fabric) {
  Table table({{"LAST SEEN"}, {"PORT", Align::right}, {"GUID"}, {"CAUSE"}, {"DETAIL"}});
  for (const Gap& gap : fabric.gaps) {
    if (gap.at) {
      table.add_row({fabric.node(*gap.at).label(), number_and_label(fabric.node(*gap.at), gap.at->port),
                     fabric.node(*gap.at).id, gap.cause, gap.detail});
    } else {
      table.add_row({std::nullopt, std::nullopt, std::nullopt, gap.cause, gap.detail});
    }
  }
  table.print(out);
}

}  // namespace fabric_inspect::cli
