#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "base/text.hpp"
#include "exports/exports.hpp"
#include "model/naming.hpp"
#include "topology/cables.hpp"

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

/// The attributes of what has faults, after those that it has anyway.
std::string dot_marks(const checks::FaultMap::Marks& marks, const checks::Diagnosis& diagnosis,
                      std::string_view suffix = {}) {
  if (marks.empty()) return "";
  std::vector<std::string> words, summaries;
  for (const checks::FaultMap::Mark& mark : marks) {
    words.emplace_back(checks::state_word(mark.check));
    summaries.push_back(diagnosis.findings[mark.finding].faults[mark.fault].summary);
  }
  sort_unique(words);
  const std::string_view colour = marks.front().severity == checks::Severity::error ? "red" : "darkorange";
  return fmt::format(", color={0}, fontcolor={0}, penwidth=3, xlabel={1}, labeltooltip={2}", colour,
                     dot_string(join(words).append(suffix)), dot_string(join(summaries, "\n")));
}

/// Those of the node as a whole, of its host, and of its ports that have no cable to draw.
checks::FaultMap::Marks marks_of_node(const Node& node, const checks::FaultMap& faults) {
  checks::FaultMap::Marks marks = faults.at({node.id, 0});
  const auto add = [&](const checks::FaultMap::Marks& more) { marks.insert(marks.end(), more.begin(), more.end()); };
  if (node.host()) add(faults.of_host(*node.host()));
  for (const Port& port : node.ports) {
    if (!port.peer) add(faults.at({node.id, port.number}));
  }
  std::ranges::stable_sort(marks, std::greater{}, &checks::FaultMap::Mark::severity);
  return marks;
}

void write_dot_tiers(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                     const checks::Diagnosis& diagnosis, const checks::FaultMap& faults) {
  std::vector<std::vector<NodeIndex>> rows(tiers.height + 1);
  for (const NodeIndex node : topology::display_order(fabric, tiers)) {
    if (!fabric.nodes[node].is_inside_a_switch()) rows[tiers.of[node]].push_back(node);
  }
  for (unsigned tier = tiers.height + 1; tier-- > 0;) {
    out << fmt::format("  subgraph {} {{\n    rank=same;\n    node [fillcolor=\"{}\"];\n",
                       dot_string(tier == 0 ? "adapters" : topology::tier_name(tier)), tier == 0 ? "white" : "#dbe7f5");
    for (const NodeIndex index : rows[tier]) {
      const Node& node = fabric.nodes[index];
      out << fmt::format("    \"{}\" [label={}{}];\n", to_string(node.id), dot_string(dot_label(node)),
                         dot_marks(marks_of_node(node, faults), diagnosis));
    }
    out << "  }\n";
  }
}

void write_dot_cables(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                      const checks::Diagnosis& diagnosis, const checks::FaultMap& faults) {
  for (const auto [lower, upper] : topology::cables_in_display_order(fabric, tiers)) {
    const std::string rate = to_string(fabric.reported_rate(lower));
    out << fmt::format("  \"{}\" -- \"{}\" [tooltip=\"port {} to port {}, {}\"", to_string(fabric.node(upper).id),
                       to_string(fabric.node(lower).id), upper.port, lower.port, rate);
    out << dot_marks(faults.at(fabric.key(lower)), diagnosis, ": " + rate) << "];\n";
  }
}

/// Under the drawing, since nobody reads its comments.
std::string dot_caption(const Fabric& fabric, const checks::Diagnosis& diagnosis) {
  constexpr std::size_t most_findings = 20;
  std::vector<std::string> lines;
  if (fabric.source == Provenance::demo) lines.emplace_back("Simulated fabric");
  std::size_t count = 0;
  for (const checks::Finding& finding : diagnosis.findings) {
    if (finding.severity != checks::Severity::note && ++count <= most_findings)
      lines.push_back(fmt::format("{}: {}", word(finding.severity), finding.summary));
  }
  if (count > most_findings)
    lines.push_back(fmt::format("and {}, which ibdoctor lists", counted(count - most_findings, "more finding")));
  for (const std::string& unseen : diagnosis.unseen) lines.push_back("Not seen: " + unseen);
  for (const std::string& skipped : checks::describe_skipped(diagnosis.skipped))
    lines.push_back("Not checked: " + skipped);
  return join(lines, "\n");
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

void write_dot(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
               const checks::Diagnosis& diagnosis, const checks::FaultMap& faults) {
  for (const std::string& note : export_notes(fabric)) out << "// " << note << '\n';
  out << "graph fabric {\n"
         "  // Without the two limits, dot takes many minutes over a few hundred hosts.\n"
         "  graph [ranksep=2.5, nodesep=0.15, splines=line, outputorder=edgesfirst, nslimit=1, mclimit=0.2];\n"
         "  node [shape=box, style=filled, fontname=\"sans-serif\", fontsize=10];\n"
         "  edge [color=\"#8a97a6\", fontname=\"sans-serif\", fontsize=10];\n";
  out << "  label=" << dot_string(dot_caption(fabric, diagnosis)) << ";\n";
  write_dot_tiers(out, fabric, tiers, diagnosis, faults);
  write_dot_cables(out, fabric, tiers, diagnosis, faults);
  write_dot_gaps(out, fabric);
  out << "}\n";
}

}  // namespace fabric_inspect::exports
