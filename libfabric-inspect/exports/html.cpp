// The page is html/page.html with its style, its script and the fabric put in. The script writes names only as text.
#include <ostream>
#include <sstream>

#include "exports/exports.hpp"
#include "jobs/host_list.hpp"
#include "json/writer.hpp"
#include "model/naming.hpp"
#include "topology/cables.hpp"
#include "topology/slow_cables.hpp"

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

std::string page_data(const Fabric& fabric, const topology::Tiers& tiers) {
  const std::vector<topology::Cable> cables = topology::cables_of(fabric, tiers);
  const std::vector<std::optional<LinkRate>> expected = topology::find_slow_cables(fabric, tiers, cables);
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
      json.member("rate", to_string(topology::rate_of(fabric, cable)));
      if (const auto& rate = expected[&cable - cables.data()]) json.member("expected", to_string(*rate));
    });
    json.objects("gaps", fabric.gaps, [&](const Gap& gap) {
      if (gap.at) json.values("at", std::array<unsigned, 2>{gap.at->node, gap.at->port});
      json.member("text", describe(fabric, gap));
    });
  });
  return std::move(text).str();
}

}  // namespace

void write_html(std::ostream& out, const Fabric& fabric, const topology::Tiers& tiers) {
  const std::size_t mark = kHtmlPage.find(kHtmlDataMark);
  out << kHtmlPage.substr(0, mark);
  const std::string data = page_data(fabric, tiers);
  std::string_view rest = data;
  // Only "<" can end a script element, and JSON has it only in strings.
  for (std::size_t at = rest.find('<'); at != std::string_view::npos; at = rest.find('<')) {
    out << rest.substr(0, at) << "\\u003c";
    rest.remove_prefix(at + 1);
  }
  out << rest << kHtmlPage.substr(mark + kHtmlDataMark.size());
}

}  // namespace fabric_inspect::exports
