// The page is html/page.html with its style, its script and the fabric put in. The script writes names only as text.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ostream>
#include <span>
#include <sstream>

#include "exports/exports.hpp"
#include "exports/page_heading.hpp"
#include "jobs/host_list.hpp"
#include "json/writer.hpp"
#include "model/naming.hpp"
#include "model/panel.hpp"
#include "topology/cables.hpp"

namespace fabric_inspect::exports {
namespace {

constexpr std::string_view kHtmlPage =
#include "html_page.inc"
    ;
constexpr std::string_view kHtmlTextMark = "FABRIC_TEXT";
constexpr std::string_view kHtmlDataMark = "FABRIC_DATA";

std::string hosts_on(const Fabric& fabric, const Node& node) {
  std::vector<std::string> hosts;
  for (const Port& port : node.ports) {
    const auto host = port.peer ? fabric.node(*port.peer).host() : std::nullopt;
    if (host) hosts.emplace_back(jobs::short_host_name(*host));
  }
  return jobs::compress_host_list(std::move(hosts));
}

void write_page_place(json::Writer& json, std::string_view name, PortRef place) {
  json.values(name, std::array<unsigned, 2>{place.node, place.port});
}

/// The labels of a switch's ports. Switches of one model have the same, and the page holds them once.
using PagePanel = std::vector<std::pair<PortNumber, std::string>>;
using PagePanels = std::map<PagePanel, std::size_t>;

PagePanel page_panel_of(const Node& node) {
  PagePanel panel;
  for (const Port& port : node.ports) {
    if (std::string label = panel_label(node, port.number); !label.empty())
      panel.emplace_back(port.number, std::move(label));
  }
  return panel;
}

void write_page_panels(json::Writer& json, const PagePanels& panels) {
  json.objects("panels", panels, [&](const PagePanels::value_type& panel) {
    json.member("id", panel.second);
    json.objects("ports", panel.first, [&](const PagePanel::value_type& port) {
      json.member("port", port.first);
      json.member("label", port.second);
      json.values("spellings", spellings_of_label(port.second));
    });
  });
}

/// [port, GUID, LID, LMC] for each port of an adapter, and once for a switch, as port 0.
void write_page_addresses(json::Writer& json, const Node& node) {
  json.array("addresses", [&] {
    for (const Port& port : node.ports) {
      json.array([&] {
        json.value(node.is_switch() ? PortNumber{0} : port.number);
        json.value(port.address->port_guid);
        json.value(port.address->lid);
        json.value(port.address->lmc);
      });
      if (node.is_switch()) break;
    }
  });
}

void write_page_node(json::Writer& json, const Fabric& fabric, const Node& node, PagePanels& panels) {
  json.member("name", node.label());
  if (const std::string brief = short_label(node); brief != node.label()) json.member("short", brief);
  if (*node.mapped_name && node.description) json.member("description", node.description);
  if (node.is_switch()) json.member("hosts", hosts_on(fabric, node));
  json.member("guid", to_string(node.id));
  if (node.system_guid && node.system_guid != node.id.guid) json.member("system_guid", node.system_guid);
  json.member("kind", node.kind);
  if (node.is_inside_a_switch()) json.member("is_inner", true);
  json.member("host", node.host());
  json.member("model", node.model());
  if (node.firmware) json.member("firmware", to_string(node.firmware->version));
  write_page_addresses(json, node);
  if (PagePanel panel = page_panel_of(node); !panel.empty())
    json.member("panel", panels.try_emplace(std::move(panel), panels.size()).first->second);
  std::vector<PortNumber> free, unexplored;
  for (const Port& port : node.ports) {
    if (!port.peer) (port.is_unexplored() ? unexplored : free).push_back(port.number);
  }
  if (!free.empty()) json.values("free", free);
  if (!unexplored.empty()) json.values("unexplored", unexplored);
}

void write_page_links(json::Writer& json, const Fabric& fabric, const topology::Tiers& tiers) {
  const auto write_ends = [&](PortRef a, PortRef b) {
    json.values("ends", std::array<unsigned, 4>{a.node, a.port, b.node, b.port});
    json.member("rate", to_string(fabric.reported_rate(a)));
  };
  json.objects("cables", topology::cables_of(fabric, tiers),
               [&](const topology::Cable& cable) { write_ends(cable.lower, cable.upper); });
  std::vector<Link> inner = fabric.links();
  std::erase_if(inner, [&](Link link) { return !fabric.is_internal(link); });
  json.objects("inner_links", inner, [&](Link link) { write_ends(link.a, link.b); });
}

void write_page_gaps(json::Writer& json, const Fabric& fabric) {
  json.objects("gaps", fabric.gaps, [&](const Gap& gap) {
    json.member("text", describe(fabric, gap));
    if (!gap.at) return;
    write_page_place(json, "at", *gap.at);
    // Such a gap is kept at the port before the node that it is about, but the walk's own node has none before it.
    const bool is_about_peer =
        gap.cause == Cause::not_in_file || (gap.cause == Cause::node_incomplete && gap.at != fabric.origin);
    const Port* port = fabric.node(*gap.at).find_port(gap.at->port);
    if (is_about_peer && port != nullptr && port->peer) json.member("hides", port->peer->node);
  });
}

/// By a finding's index and its fault's.
using MarkedPlaces = std::map<std::pair<std::size_t, std::size_t>, std::vector<PortRef>>;

MarkedPlaces marked_places(const Fabric& fabric, const checks::FaultMap& faults) {
  MarkedPlaces places;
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
  return places;
}

/// "at" is where its text sends the reader, and "places" are all that it marks.
void write_page_fault(json::Writer& json, const Fabric& fabric, const checks::Fault& fault,
                      const std::vector<PortRef>& places) {
  json.member("summary", fault.summary);
  json.member("evidence", fault.evidence);
  if (const auto node = fault.place.node ? fabric.find(*fault.place.node) : std::nullopt)
    write_page_place(json, "at", {*node, fault.place.port.value_or(0)});
  json.objects("places", places, [&](PortRef place) {
    json.member("node", place.node);
    json.member("port", place.port);
  });
}

void write_page_diagnosis(json::Writer& json, const Fabric& fabric, const checks::Diagnosis& diagnosis,
                          const checks::FaultMap& faults) {
  // A note marks nothing, and may have a fault for every link.
  constexpr std::size_t most_of_a_note = 200;
  MarkedPlaces places = marked_places(fabric, faults);
  json.member("verdict", diagnosis.verdict);
  json.objects("findings", diagnosis.findings, [&](const checks::Finding& finding) {
    json.member("check", finding.check);
    json.member("severity", finding.severity);
    json.member("state", checks::state_word(finding.check));
    json.member("summary", finding.summary);
    json.member("remedy", finding.faults.front().remedy);
    json.member("count", finding.faults.size());
    std::span listed(finding.faults);
    if (finding.severity == checks::Severity::note) listed = listed.first(std::min(listed.size(), most_of_a_note));
    json.objects("faults", listed, [&](const checks::Fault& fault) {
      write_page_fault(json, fabric, fault, places[{&finding - diagnosis.findings.data(), &fault - listed.data()}]);
    });
  });
  json.values("unseen", diagnosis.unseen);
  json.values("skipped", checks::describe_skipped(diagnosis.skipped));
  json.values("ignored", checks::describe_ignore_file(diagnosis));
}

/// For the viewers that run no script, such as the preview of a mail.
std::string page_text(const PageHeading& heading, const checks::Diagnosis& diagnosis) {
  std::string text = heading.verdict + '\n';
  for (const std::string& line : heading.basis) text += line + '\n';
  for (const checks::Finding& finding : diagnosis.findings) {
    text += fmt::format("\n{:7}  {}\n{:7}  Do: {}\n", word(finding.severity), finding.summary, "",
                        finding.faults.front().remedy);
  }
  text += '\n';
  for (const std::string& line : diagnosis.unseen) text += "Not seen: " + line + '\n';
  for (const std::string& line : checks::describe_skipped(diagnosis.skipped)) text += "Not checked: " + line + '\n';
  for (const std::string& line : checks::describe_ignore_file(diagnosis)) text += line + '\n';
  return text;
}

std::string page_data(const Fabric& fabric, const topology::Tiers& tiers, const checks::Diagnosis& diagnosis,
                      const checks::FaultMap& faults, const PageHeading& heading) {
  std::ostringstream text;
  json::Writer json(text);
  json.object([&] {
    json.member("source", fabric.source);
    json.member("headline", heading.verdict);
    json.values("basis", heading.basis);
    json.member("is_part", heading.is_part);
    json.array("tiers", [&] {
      for (unsigned tier = 1; tier <= tiers.height; ++tier) json.value(topology::tier_name(tier));
    });
    PagePanels panels;
    json.objects("nodes", fabric.nodes, [&](const Node& node) {
      write_page_node(json, fabric, node, panels);
      json.member("tier", tiers.of[&node - fabric.nodes.data()]);
    });
    write_page_panels(json, panels);
    json.values("order", topology::display_order(fabric, tiers));
    write_page_links(json, fabric, tiers);
    write_page_diagnosis(json, fabric, diagnosis, faults);
    write_page_gaps(json, fabric);
  });
  return std::move(text).str();
}

}  // namespace

void write_html(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers,
                const checks::Diagnosis& diagnosis, const checks::FaultMap& faults, const PageSource& source) {
  const PageHeading heading = page_heading(fabric, diagnosis, source);
  const std::size_t text_at = kHtmlPage.find(kHtmlTextMark), text_end = text_at + kHtmlTextMark.size();
  const std::size_t data_at = kHtmlPage.find(kHtmlDataMark);
  out << kHtmlPage.substr(0, text_at);
  for (const char letter : page_text(heading, diagnosis)) {
    letter == '<' ? out << "&lt;" : letter == '&' ? out << "&amp;" : out << letter;
  }
  out << kHtmlPage.substr(text_end, data_at - text_end);
  const std::string data = page_data(fabric, tiers, diagnosis, faults, heading);
  std::string_view rest = data;
  // Only "<" can end a script element, and JSON has it only in strings.
  for (std::size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
    out << rest.substr(0, at) << "\\u003c";
    rest.remove_prefix(at + 1);
  }
  out << rest << kHtmlPage.substr(data_at + kHtmlDataMark.size());
}

}  // namespace fabric_inspect::exports
