// Hosts, Switches and Links.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "tui/views/views.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {
namespace {

Order most_traffic_first(const Scene& scene, const SlotsOf& slots_of) {
  return {"busiest", [&scene, slots_of](Row row) { return flows_of(scene, slots_of(row)).bytes_per_second(); }};
}

Line cabled_to(const TopologyIndex& index, const Group& host) {
  std::vector<PortRef> peers;
  for (const Slot slot : host.slots) {
    if (const auto peer = index.topology->port(slot).peer) peers.push_back(*peer);
  }
  if (peers.empty()) return {"-", Tone::dim};
  if (peers.size() == 1) return {index.place(peers.front())};
  std::set<NodeIndex> others;
  for (const PortRef peer : peers) others.insert(peer.node);
  Line line(index.names[peers.front().node]);
  return others.size() == 1 ? line : line.add(fmt::format(" +{}", others.size() - 1), Tone::dim);
}

}  // namespace

Sheet hosts_sheet(const ViewContext& context, std::vector<std::uint32_t> hosts) {
  const Scene& scene = context.scene;
  const TopologyIndex& index = *scene.index;
  const auto places = share(std::move(hosts));
  const UsageOf usage = [&scene, places](Row row) { return usage_of_host(scene, (*places)[row]); };
  const auto host = [&index, places](Row row) -> const Group& { return index.hosts[(*places)[row]]; };
  const auto jobs = [&scene, places](Row row) { return jobs_on(scene, (*places)[row]); };
  const bool is_local = scene.topology().fabric.source == Provenance::sysfs;
  const SlotsOf slots = [=](Row row) { return std::span(host(row).slots); };

  Sheet sheet{.size = static_cast<Row>(places->size()), .usual_order = most_traffic_first(scene, slots)};
  sheet.columns.push_back(
      name_column(is_local ? "ADAPTER" : "HOST", index.widest_host, [=](Row row) { return host(row).name; }));
  if (scene.frame.sweep->jobs && !scene.frame.sweep->jobs->jobs.empty()) {
    sheet.columns.push_back(text_column(
        "JOB", nice, 7, 12, [=](Row row) { return jobs(row).empty() ? Line("-", Tone::dim) : Line(jobs(row)); },
        [&scene, places](Row row) {
          const auto& running = scene.job_map->jobs_of_host[(*places)[row]];
          return running.empty() ? -1e18 : -static_cast<double>(running.front());
        }));
  }
  sheet.columns.push_back(
      text_column("LINKS", nice, 11, 13, [&scene, host](Row row) { return describe_rates(scene, host(row).slots); }));
  if (!is_local) {
    const int width = std::clamp(index.widest_switch_port + 1, 9, 32);
    sheet.columns.push_back(text_column("CABLED TO", luxury, std::min(width, 14), width,
                                        [&index, host](Row row) { return cabled_to(index, host(row)); }));
  }
  add_usage_columns(sheet, context, usage, slots, true);
  sheet.subject = [=](Row row) { return Subject{.kind = Subject::Kind::host, .name = host(row).name}; };
  sheet.describe = [=](Row row, Filter& filter) {
    for (const Slot slot : host(row).slots) filter.add_link(slot);
    filter.add(jobs(row));
    describe_state(filter, usage(row));
  };
  sheet.when_empty = "No host is in sight.";
  return sheet;
}

Sheet switches_sheet(const ViewContext& context) {
  const Scene& scene = context.scene;
  const TopologyIndex& index = *scene.index;
  const UsageOf usage = [&scene, &index](Row row) { return usage_of_switch(scene, index.switches[row]); };
  const auto node = [&index](Row row) { return index.node_of(index.switches[row].slots.front()); };
  const auto tier = [&index, node](Row row) { return index.tiers.of[node(row)]; };
  const SlotsOf slots = [&index](Row row) { return std::span(index.switches[row].slots); };

  Sheet sheet{.size = static_cast<Row>(index.switches.size()), .usual_order = most_traffic_first(scene, slots)};
  sheet.columns = {
      name_column("SWITCH", index.widest_switch_port - 2, [&index](Row row) { return index.switches[row].name; }),
      text_column(
          "TIER", nice, 6, 6, [=](Row row) { return Line(topology::tier_name(tier(row))); }, tier),
      text_column(
          "MODEL", luxury, 10, 12,
          [&scene, node](Row row) { return Line(scene.topology().fabric.nodes[node(row)].model().value_or("-")); }),
      number_column(
          "LINKS", nice, 7,
          [&index, usage](Row row) {
            return Line(fmt::format("{}/{}", usage(row).linked, index.switches[row].slots.size()));
          },
          [usage](Row row) { return usage(row).linked; })};
  add_usage_columns(sheet, context, usage, slots, true);
  sheet.subject = [&scene, node](Row row) {
    return Subject{.kind = Subject::Kind::switch_, .port = {scene.topology().fabric.nodes[node(row)].id}};
  };
  sheet.describe = [=](Row row, Filter& filter) {
    filter.add_node(node(row));
    filter.add(topology::tier_name(tier(row)));
    describe_state(filter, usage(row));
  };
  sheet.when_empty = "No switch is in sight.";
  return sheet;
}

Sheet links_sheet(const ViewContext& context, std::vector<Slot> ends, int widest_peer) {
  const Scene& scene = context.scene;
  const TopologyIndex& index = *scene.index;
  const auto slots = share(std::move(ends));
  const UsageOf usage = [&scene, slots](Row row) { return usage_of_link(scene, (*slots)[row]); };
  const auto end = [slots](Row row) { return (*slots)[row]; };

  Sheet sheet{.size = static_cast<Row>(slots->size())};
  sheet.usual_order = {"fullest",
                       [&scene, end](Row row) { return flows_of_link(scene, end(row)).fuller_share().value_or(-1); }};
  sheet.columns = {port_column(index, end), peer_column(index, end, essential, widest_peer), rate_column(index, end)};
  add_usage_columns(
      sheet, context, usage, [slots](Row row) { return std::span(&(*slots)[row], 1); }, false);
  // With two names in the row there is less room, and the bars already tell the rates.
  for (Column& column : sheet.columns) {
    if (column.heading == "TX" || column.heading == "RX") column.need = nice;
    if (column.heading == "RATE") column.need = essential;
  }
  sheet.subject = [&scene, end](Row row) { return link_subject(scene, end(row)); };
  sheet.describe = [=](Row row, Filter& filter) {
    filter.add_link(end(row));
    describe_state(filter, usage(row));
  };
  sheet.when_empty = "No link is in sight.";
  return sheet;
}

}  // namespace fabric_inspect::tui
