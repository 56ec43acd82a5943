#include <fmt/core.h>

#include <ostream>

#include "exports/exports.hpp"
#include "model/naming.hpp"
#include "topology/cables.hpp"
#include "topology/slow_cables.hpp"

namespace fabric_inspect::exports {
namespace {

/// Graphviz expands both backslash codes and HTML entities in a plain label.
std::string dot_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c == '&' ? "&amp;" : c == '\n' ? "\\n" : std::string(1, c);
  }
  return quoted + '"';
}

std::string dot_label(const Node& node) {
  return has_own_name(node) || !node.name() ? node.label() : node.label() + "\n" + to_string(node.id);
}

void write_dot_tiers(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers) {
  std::vector<std::vector<NodeIndex>> rows(tiers.height + 1);
  for (const NodeIndex node : topology::display_order(fabric, tiers)) {
    if (fabric.nodes[node].kind != NodeKind::aggregation) rows[tiers.of[node]].push_back(node);
  }
  for (unsigned tier = tiers.height + 1; tier-- > 0;) {
    out << fmt::format("  subgraph {} {{\n    rank=same;\n    node [fillcolor=\"{}\"];\n",
                       dot_string(tier == 0 ? "adapters" : topology::tier_name(tier)), tier == 0 ? "white" : "#dbe7f5");
    for (const NodeIndex index : rows[tier]) {
      const Node& node = fabric.nodes[index];
      out << fmt::format("    \"{}\" [label={}];\n", to_string(node.id), dot_string(dot_label(node)));
    }
    out << "  }\n";
  }
}

void write_dot_cables(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers) {
  const std::vector<topology::Cable> cables = topology::cables_in_display_order(fabric, tiers);
  const std::vector<std::optional<LinkRate>> expected = topology::find_slow_cables(fabric, tiers, cables);
  for (std::size_t i = 0; i < cables.size(); ++i) {
    const auto [lower, upper] = cables[i];
    const std::string rate = to_string(topology::rate_of(fabric, cables[i]));
    out << fmt::format("  \"{}\" -- \"{}\" [tooltip=\"port {} to port {}, {}\"", to_string(fabric.node(upper).id),
                       to_string(fabric.node(lower).id), upper.port, lower.port, rate);
    if (expected[i]) out << fmt::format(R"(, color=red, fontcolor=red, penwidth=3, xlabel="slow: {}")", rate);
    out << "];\n";
  }
}

void write_dot_gaps(std::ostream& out, const Fabric& fabric) {
  for (std::size_t i = 0; i < fabric.gaps.size(); ++i) {
    const std::optional<PortRef>& at = fabric.gaps[i].at;
    if (!at) continue;
    out << fmt::format("  gap{} [label=\"port {}: {}\", color=darkorange, style=dashed];\n", i, at->port,
                       word(fabric.gaps[i].cause));
    out << fmt::format("  \"{}\" -- gap{} [color=darkorange, style=dashed];\n", to_string(fabric.node(*at).id), i);
  }
}

}  // namespace

void write_dot(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers) {
  for (const std::string& note : export_notes(fabric)) out << "// " << note << '\n';
  out << "graph fabric {\n"
         "  // Without the two limits, dot takes many minutes over a few hundred hosts.\n"
         "  graph [ranksep=2.5, nodesep=0.15, splines=line, outputorder=edgesfirst, nslimit=1, mclimit=0.2];\n"
         "  node [shape=box, style=filled, fontname=\"sans-serif\", fontsize=10];\n"
         "  edge [color=\"#8a97a6\", fontname=\"sans-serif\", fontsize=10];\n";
  if (fabric.source == Provenance::demo) out << "  label=\"Simulated fabric\";\n";
  write_dot_tiers(out, fabric, tiers);
  write_dot_cables(out, fabric, tiers);
  write_dot_gaps(out, fabric);
  out << "}\n";
}

}  // namespace fabric_inspect::exports
