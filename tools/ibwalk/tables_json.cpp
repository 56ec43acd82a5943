#include "ibwalk/reports.hpp"
#include "json/writer.hpp"
#include "model/panel.hpp"
#include "saved/snapshot.hpp"

namespace fabric_inspect::cli {

namespace {

void write_table(std::ostream& out, std::string_view kind, const Fabric& fabric, auto write_rows) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/" + std::string(kind) + "/1");
    json.member("taken_at", fabric.taken_at);
    json.member("source", fabric.source);
    json.member("complete", fabric.is_complete());
    write_rows(json);
  });
}

void write_end_of_link(json::Writer& json, const Fabric& fabric, PortRef end) {
  const Node& node = fabric.node(end);
  const std::string label = panel_label(node, end.port);
  saved::write_port_reference(json, fabric, end);
  json.member("label", label.empty() ? std::nullopt : std::optional(label));
  json.member("name", node.name());
  json.member("host", node.host());
  json.member("kind", node.kind);
  json.member("lid", fabric.port(end).address->lid);
}

void write_link_rows(json::Writer& json, const Fabric& fabric, std::span<const PortRef> ends) {
  json.objects("links", ends, [&](PortRef end) {
    const Port& port = fabric.port(end);
    const ReportedRate rate = fabric.reported_rate(end);
    json.object("from", [&] { write_end_of_link(json, fabric, end); });
    port.peer ? json.object("to", [&] { write_end_of_link(json, fabric, *port.peer); })
              : json.member("to", std::nullopt);
    json.member("rate", rate.empty() ? std::nullopt : std::optional(to_string(rate)));
    json.member("width", rate.width);
    json.member("speed", rate.speed);
    json.member("state", state_of_link(fabric, end));
    json.member("physical_state", port.link->physical_state);
    json.member("internal", port.peer && !fabric.has_cable(end));
  });
}

}  // namespace

void write_nodes(std::ostream& out, const Fabric& fabric) {
  write_table(out, "nodes", fabric, [&](json::Writer& json) {
    json.objects("nodes", in_reading_order(fabric), [&](NodeIndex index) {
      const Node& node = fabric.nodes[index];
      json.identity(node.id);
      json.member("kind", node.kind);
      json.member("name", node.name());
      json.member("host", node.host());
      json.member("model", node.model());
      json.member("lid", node.lid());
      json.member("ports_up", count_ports_up(node));
      json.member("port_count", node.port_count);
      json.member("firmware", node.firmware ? std::optional(to_string(node.firmware->version)) : std::nullopt);
      json.member("psid",
                  node.firmware && !node.firmware->psid.empty() ? std::optional(node.firmware->psid) : std::nullopt);
    });
  });
}

void write_links(std::ostream& out, const Fabric& fabric, std::span<const PortRef> ends) {
  write_table(out, "links", fabric, [&](json::Writer& json) { write_link_rows(json, fabric, ends); });
}

void write_details(std::ostream& out, const Fabric& fabric, const Shown& wanted) {
  write_table(out, "show", fabric, [&](json::Writer& json) {
    json.objects("nodes", wanted.nodes, [&](NodeIndex index) {
      saved::write_snapshot_node(json, fabric, fabric.nodes[index], wanted.ports_of(fabric.nodes[index]));
    });
    write_link_rows(json, fabric, list_links(fabric, wanted, false));
  });
}

}  // namespace fabric_inspect::cli
