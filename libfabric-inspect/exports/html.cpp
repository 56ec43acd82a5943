// The page is html/page.html with its style, its script and the fabric put in. The script writes names only as text.
#include <map>
#include <ostream>
#include <sstream>

#include "exports/exports.hpp"
#include "jobs/host_list.hpp"
#include "json/writer.hpp"
#include "model/naming.hpp"
#include "topology/cables.hpp"

namespace fabric_inspect::exports {
namespace {

constexpr std::string_view kHtmlPage =
#include "html_page.inc"
    ;
constexpr std::string_view kHtmlDataMark = "FABRIC_DATA";

std::string hosts_on(const Fabric& fabric, const Node& node) {
  std::vector<std::string> hosts;
  for (const Port& port : node.ports) {
    const auto host = port.peer ? fabric.node(*port.peer).host() : std::nullopt;
    if (host) hosts.emplace_back(jobs::short_host_name(*host));
  }
  return jobs::compress_host_list(std::move(hosts));
}

void write_page_node(json::Writer& json, const Fabric& fabric, const Node& node, unsigned tier) {
  json.member("name", node.label());
  if (const std::string brief = short_label(node); brief != node.label()) json.member("short", brief);
  if (node.is_switch()) json.member("hosts", hosts_on(fabric, node));
  json.member("guid", to_string(node.id));
  json.member("kind", node.kind);
  json.member("tier", tier);
  json.member("host", node.host());
  json.member("model", node.model());
  json.member("lid", node.lid());
  if (node.firmware) json.member("firmware", to_string(node.firmware->version));
  json.array("free", [&] {
    for (const Port& port : node.ports) {
      if (!port.peer && !port.is_unexplored()) json.value(port.number);
    }
  });
}

/// Each finding has its faults, and each of those the places that it marks: a node's index, and a port or 0.
void write_page_findings(json::Writer& json, const Fabric& fabric, const checks::Diagnosis& diagnosis,
                         const checks::FaultMap& faults) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<PortRef>> places;
  for (const auto& [place, marks] : faults.places()) {
    const std::optional<NodeIndex> node = fabric.find(place.node);
    for (const checks::FaultMap::Mark& mark : marks) {
      if (node) places[{mark.finding, mark.fault}].push_back({*node, place.port});
    }
  }
  for (NodeIndex node = 0; node < fabric.nodes.size() && !faults.hosts().empty(); ++node) {
    for (const checks::FaultMap::Mark& mark : faults.of_host(fabric.nodes[node].host().value_or("")))
      places[{mark.finding, mark.fault}].push_back({node, 0});
  }
  json.objects("findings", diagnosis.findings, [&](const checks::Finding& finding) {
    json.member("check", finding.check);
    json.member("severity", finding.severity);
    json.member("state", checks::state_word(finding.check));
    json.member("summary", finding.summary);
    json.member("remedy", finding.faults.front().remedy);
    // A note marks nothing, and may have thousands of faults.
    const std::size_t count = finding.severity == checks::Severity::note ? 1 : finding.faults.size();
    json.objects("faults", std::span(finding.faults).first(count), [&](const checks::Fault& fault) {
      json.member("summary", fault.summary);
      json.member("evidence", fault.evidence);
      json.objects("places", places[{&finding - diagnosis.findings.data(), &fault - finding.faults.data()}],
                   [&](PortRef place) {
                     json.member("node", place.node);
                     json.member("port", place.port);
                   });
    });
  });
  json.values("unseen", diagnosis.unseen);
  json.values("skipped", checks::describe_skipped(diagnosis.skipped));
}

std::string page_data(const Fabric& fabric, const topology::Tiers& tiers, const checks::Diagnosis& diagnosis,
                      const checks::FaultMap& faults) {
  const std::vector<topology::Cable> cables = topology::cables_of(fabric, tiers);
  std::ostringstream text;
  json::Writer json(text);
  json.object([&] {
    json.member("source", fabric.source);
    json.member("taken_at", fabric.taken_at);
    json.array("tiers", [&] {
      for (unsigned tier = 1; tier <= tiers.height; ++tier) json.value(topology::tier_name(tier));
    });
    json.objects("nodes", fabric.nodes,
                 [&](const Node& node) { write_page_node(json, fabric, node, tiers.of[&node - fabric.nodes.data()]); });
    json.values("order", topology::display_order(fabric, tiers));
    json.objects("cables", cables, [&](const topology::Cable& cable) {
      json.values("ends",
                  std::array<unsigned, 4>{cable.lower.node, cable.lower.port, cable.upper.node, cable.upper.port});
      json.member("rate", to_string(fabric.reported_rate(cable.lower)));
    });
    write_page_findings(json, fabric, diagnosis, faults);
    json.objects("gaps", fabric.gaps, [&](const Gap& gap) {
      if (gap.at) json.values("at", std::array<unsigned, 2>{gap.at->node, gap.at->port});
      json.member("text", describe(fabric, gap));
    });
  });
  return std::move(text).str();
}

}  // namespace

void write_html(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                const checks::Diagnosis& diagnosis, const checks::FaultMap& faults) {
  const std::size_t mark = kHtmlPage.find(kHtmlDataMark);
  out << kHtmlPage.substr(0, mark);
  const std::string data = page_data(fabric, tiers, diagnosis, faults);
  std::string_view rest = data;
  // Only "<" can end a script element, and JSON has it only in strings.
  for (std::size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
    out << rest.substr(0, at) << "\\u003c";
    rest.remove_prefix(at + 1);
  }
  out << rest << kHtmlPage.substr(mark + kHtmlDataMark.size());
}

}  // namespace fabric_inspect::exports
