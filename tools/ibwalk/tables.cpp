#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "common/table.hpp"
#include "ibwalk/reports.hpp"
#include "model/naming.hpp"

namespace fabric_inspect::cli {
namespace {

Cell ports_up(const Node& node) {
  const auto up = std::ranges::count_if(node.ports, [](const Port& port) { return port.peer || port.link.has_link(); });
  return node.port_count ? Cell(fmt::format("{}/{}", up, *node.port_count)) : Cell(up);
}

/// The lesser of the two ends' states.
Cell link_state(const Fabric& fabric, Link link) {
  const auto a = fabric.port(link.a).link.state;
  const auto b = fabric.port(link.b).link.state;
  const auto state = a && b ? std::min(a, b) : std::max(a, b);
  return state ? Cell(word(*state), state == PortState::active ? Tone::plain : Tone::warning) : Cell(std::nullopt);
}

}  // namespace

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

void print_links(std::ostream& out, const Fabric& fabric) {
  Table table({{"FROM"}, {"PORT", Align::right}, {"RATE"}, {"STATE"}, {"PORT", Align::right}, {"TO"}});
  std::vector<bool> is_listed(fabric.nodes.size());
  for (const NodeIndex index : in_reading_order(fabric)) {
    for (const Port& port : fabric.nodes[index].ports) {
      if (!port.peer || is_listed[port.peer->node] || (port.peer->node == index && port.peer->port < port.number))
        continue;
      const Link link{{index, port.number}, *port.peer};
      table.add_row({distinct_label(fabric.node(link.a)), link.a.port, fabric.reported_rate(link.a),
                     link_state(fabric, link), link.b.port, distinct_label(fabric.node(link.b))});
    }
    is_listed[index] = true;
  }
  table.print(out);
}

void print_gaps(std::ostream& out, const Fabric& fabric) {
  Table table({{"LAST SEEN"}, {"PORT", Align::right}, {"GUID"}, {"CAUSE"}, {"DETAIL"}});
  for (const Gap& gap : fabric.gaps) {
    if (gap.at) {
      table.add_row({fabric.node(*gap.at).label(), gap.at->port, fabric.node(*gap.at).id, gap.cause, gap.detail});
    } else {
      table.add_row({std::nullopt, std::nullopt, std::nullopt, gap.cause, gap.detail});
    }
  }
  table.print(out);
}

}  // namespace fabric_inspect::cli
