#include "ibwalk/impact.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "checks/finding.hpp"
#include "common/caveats.hpp"
#include "common/job_option.hpp"
#include "common/progress.hpp"
#include "common/table.hpp"
#include "ibwalk/routes.hpp"
#include "jobs/host_list.hpp"
#include "json/writer.hpp"
#include "model/naming.hpp"
#include "routing/adaptive.hpp"
#include "routing/impact.hpp"
#include "saved/snapshot.hpp"
#include "topology/lookup.hpp"

namespace fabric_inspect::cli {

namespace {

/// "leaf01 port 3" may come as three arguments.
std::vector<std::string> join_port_words(const std::vector<std::string>& words) {
  std::vector<std::string> things;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool has_value = i + 1 < words.size();
    if (has_value && !things.empty() && lower_case(words[i]) == "port") {
      things.back() += " port " + words[++i];
    } else if (has_value && lower_case(words[i]) == "lid") {
      things.push_back("lid " + words[++i]);
    } else {
      things.push_back(words[i]);
    }
  }
  return things;
}

/// Port 0 for a switch, and each cabled port for a host or an adapter.
void add_places(const Fabric& fabric, const std::string& thing, std::set<PortRef>& places) {
  const bool is_whole = !topology::look_up_node(fabric, thing).empty();
  const std::vector<NodeIndex> nodes = topology::look_up_or_throw(fabric, thing);
  const std::optional<PortNumber> number = is_whole ? std::nullopt : split_port(thing).port;
  const auto switches = std::ranges::count_if(nodes, [&](NodeIndex node) { return fabric.nodes[node].is_switch(); });
  if (switches > 1 || (number && nodes.size() > 1))
    throw InputError(fmt::format("'{}' is {}", printable(thing), counted(nodes.size(), "node")),
                     "name one by its full name, GUID or LID");
  for (const NodeIndex index : nodes) {
    const Node& node = fabric.nodes[index];
    if (number && node.find_port(*number) == nullptr)
      throw InputError(fmt::format("{} has no port {}", node.label(), *number));
    if (number || node.is_switch()) {
      places.insert({index, number.value_or(0)});
    } else if (switches == 0) {
      for (const Port& port : node.ports) places.insert({index, port.number});
    }
  }
}

struct ImpactReport {
  const Fabric& fabric;
  std::vector<PortRef> removed;
  routing::Impact impact;
  bool knows_jobs = false;
  std::string port_options;  // for ibportstate
  bool is_saved = false;

  std::string command_for(PortRef port) const {
    if (const auto route = impact.directed_routes.find(port.node); route != impact.directed_routes.end())
      return fmt::format("ibportstate {}-D 0,{} {} disable", port_options, fmt::join(route->second, ","), port.port);
    return fmt::format("ibportstate {}{} {} disable", port_options, raw(*fabric.node(port).lid()), port.port);
  }

  std::string describe(PortRef place) const {
    if (place.port == 0) return fabric.label(place);
    const std::optional<PortRef> peer = fabric.port(place).peer;
    return peer ? fmt::format("{} <-> {}", fabric.label(place), fabric.label(*peer))
                : fabric.label(place) + " (no link now)";
  }
};

/// Left to itself, ibportstate takes the first active port, which may be of another subnet.
std::string port_options_of(const source::Source& source) {
  if (!source.local_port()) return "";
  return fmt::format("-C {} -P {} ", source.local_port()->smi.adapter, source.local_port()->smi.port.number);
}

std::string count_and_list(const std::vector<std::string>& names) {
  return names.empty() ? "none" : fmt::format("{}: {}", with_commas(names.size()), checks::list_names(names));
}

std::string describe_jobs(const ImpactReport& report) {
  if (!report.knows_jobs) return report.is_saved ? "unknown for a saved fabric" : "unknown: Slurm could not be asked";
  std::vector<std::string> jobs;
  jobs.reserve(report.impact.use.jobs.size());
  for (const jobs::Job& job : report.impact.use.jobs)
    jobs.push_back(job.user.empty() ? job.id : fmt::format("{} ({})", job.id, job.user));
  return jobs.empty() ? "none" : join(jobs);
}

void print_uplinks(std::ostream& out, const ImpactReport& report) {
  Table table({{"SWITCH"}, {"UPLINKS KEPT", Align::right}, {"SHARE", Align::right}});
  std::vector<routing::Impact::Uplinks> rows = report.impact.uplinks;
  std::ranges::sort(rows, natural_less, [&](const auto& row) { return report.fabric.nodes[row.of_switch].label(); });
  for (const auto& [node, kept, cables] : rows)
    table.add_row({distinct_label(report.fabric.nodes[node]), fmt::format("{} of {}", kept, cables),
                   Cell(fmt::format("{}%", 100 * kept / cables), kept == 0 ? Tone::bad : Tone::plain)});
  if (!table.empty()) table.print(out << '\n');
}

void print_impact(std::ostream& out, const ImpactReport& report) {
  const routing::Impact& impact = report.impact;
  std::vector<std::string> names;
  names.reserve(report.removed.size());
  for (const PortRef place : report.removed) names.push_back(report.describe(place));
  out << "Taking out " << join(names) << "\n\n";
  const std::string_view basis = impact.use.is_by_tables ? "by the forwarding tables"
                                 : routing::spreads_traffic(routing::adaptivity_of(report.fabric))
                                     ? "by every shortest path, since routing is adaptive"
                                     : "at most: by every shortest path, since forwarding tables are missing";
  Table facts({{""}, {""}});
  facts.add_row({"Routes", fmt::format("{} {}", with_commas(impact.use.routes), basis)});
  facts.add_row({"Hosts", count_and_list(impact.use.hosts)});
  facts.add_row({"Jobs", describe_jobs(report)});
  facts.add_row(
      {"Cut off", Cell(count_and_list(impact.hosts_cut_off), impact.hosts_cut_off.empty() ? Tone::plain : Tone::bad)});
  if (impact.cuts_off_manager)
    facts.add_row({"Manager", Cell("the master subnet manager would be cut off, and could not reroute", Tone::bad)});
  facts.print(out);
  print_uplinks(out, report);

  const std::string host = impact.operator_port ? host_or_label(report.fabric.node(*impact.operator_port)) : "here";
  if (impact.cuts_off_operator) {
    out << fmt::format("\nNo commands: they would cut {} off from most of the fabric. Ask on a host that stays.\n",
                       host);
    return;
  }
  if (!impact.ports_to_disable.empty()) {
    out << fmt::format("\nNothing was changed. To do it, run this on {} and on no other host ('enable' undoes it){}:\n",
                       host, report.is_saved ? ", if the fabric is still as it was saved" : "");
  }
  for (const PortRef port : impact.ports_to_disable) out << "  " << report.command_for(port) << '\n';
  for (const PortRef port : impact.out_of_reach)
    out << fmt::format("\nNo command for {}: afterwards no switch port of it could be reached from here.\n",
                       report.describe(port));
}

void write_impact(std::ostream& out, const ImpactReport& report, bool is_complete) {
  const routing::Impact& impact = report.impact;
  json::Writer json(out);
  const auto write_place = [&](PortRef place) {
    saved::write_port_reference(json, report.fabric, place);
    json.member("name", report.fabric.node(place).name());
  };
  json.object([&] {
    json.member("schema", "fabric-inspect/impact/1");
    json.member("source", report.fabric.source);
    json.member("complete", is_complete);
    json.objects("removed", report.removed, write_place);
    json.member("adaptive_routing", routing::adaptivity_of(report.fabric));
    json.member("counted_by", impact.use.is_by_tables ? "tables" : "shortest_paths");
    json.member("routes", impact.use.routes);
    json.values("hosts", impact.use.hosts);
    json.values("hosts_cut_off", impact.hosts_cut_off);
    json.member("manager_cut_off", impact.cuts_off_manager);
    if (!report.knows_jobs) json.member("jobs", std::nullopt);
    if (report.knows_jobs) {
      json.objects("jobs", impact.use.jobs, [&](const jobs::Job& job) {
        json.member("id", job.id);
        json.member("user", job.user);
        json.member("name", job.name);
      });
    }
    json.objects("uplinks", impact.uplinks, [&](const routing::Impact::Uplinks& row) {
      json.identity(report.fabric.nodes[row.of_switch].id);
      json.member("name", report.fabric.nodes[row.of_switch].name());
      json.member("kept", row.kept);
      json.member("cables", row.cables);
    });
    json.member("run_on", impact.operator_port ? std::optional(host_or_label(report.fabric.node(*impact.operator_port)))
                                               : std::nullopt);
    json.objects("commands", impact.ports_to_disable, [&](PortRef port) {
      write_place(port);
      json.member("command", report.command_for(port));
    });
    json.objects("out_of_reach", impact.out_of_reach, write_place);
  });
}

}  // namespace

Exit report_impact(std::ostream& out, const std::vector<std::string>& things, const source::SourceOptions& options,
                   bool as_json) {
  source::Source source(options);
  ProgressLine progress;
  Fabric fabric = read_fabric(source, progress.callback());
  std::set<PortRef> places;
  for (const std::string& thing : join_port_words(things)) add_places(fabric, thing, places);
  const std::vector<PortRef> ends = chosen_host_ports(source, fabric);
  read_routing(source, fabric, {ReadingKind::adaptive_routing}, progress);

  // Today's jobs say nothing of a saved fabric.
  const std::optional<std::vector<jobs::Job>> running = options.from ? std::nullopt : jobs_running_now(source.demo());
  ImpactReport report{fabric,
                      {places.begin(), places.end()},
                      {},
                      running.has_value(),
                      port_options_of(source),
                      options.from.has_value()};
  report.impact = routing::find_impact(fabric, report.removed, ends, running.value_or(std::vector<jobs::Job>{}));
  const bool lacks_tables =
      !report.impact.use.is_by_tables && !routing::spreads_traffic(routing::adaptivity_of(fabric));
  as_json ? write_impact(out, report, fabric.gaps.empty() && !lacks_tables) : print_impact(out, report);
  out.flush();
  if (!as_json) warn_if_simulated(fabric);
  warn_of_gaps(fabric, fabric.gaps);
  if (lacks_tables) warn_of_missing_tables(source);
  if (!report.impact.hosts_cut_off.empty() || report.impact.cuts_off_manager) return Exit::findings;
  return fabric.gaps.empty() && !lacks_tables ? Exit::clean : Exit::partial;
}

}  // namespace fabric_inspect::cli
