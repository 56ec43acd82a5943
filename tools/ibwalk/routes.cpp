#include "ibwalk/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "base/text.hpp"
#include "checks/finding.hpp"
#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "common/table.hpp"
#include "common/table_notice.hpp"
#include "json/writer.hpp"
#include "routing/adaptive.hpp"
#include "routing/balance.hpp"
#include "routing/route_sweep.hpp"
#include "saved/snapshot.hpp"
#include "survey/readings.hpp"
#include "survey/routes.hpp"

namespace fabric_inspect::cli {

namespace {

/// How many ports carry so many destinations.
std::map<std::size_t, std::size_t> histogram_of(const routing::PortClass& each) {
  std::map<std::size_t, std::size_t> ports;
  for (const routing::PortLoad& load : each.ports) ++ports[load.destinations];
  return ports;
}

const routing::PortLoad& busiest_of(const routing::PortClass& each) {
  return *std::ranges::max_element(each.ports, {}, &routing::PortLoad::destinations);
}

/// Many different loads are shown in ranges of equal width.
void add_load_rows(Table& table, const Fabric& fabric, const routing::PortClass& each) {
  constexpr std::size_t most_rows = 8;
  const std::map<std::size_t, std::size_t> histogram = histogram_of(each);
  const std::size_t least = histogram.begin()->first, most = histogram.rbegin()->first;
  const std::size_t width = histogram.size() <= most_rows ? 1 : (most - least) / most_rows + 1;
  for (auto next = histogram.begin(); next != histogram.end();) {
    const std::size_t low = next->first, range = (low - least) / width;
    std::size_t high = low, ports = 0;
    for (; next != histogram.end() && (next->first - least) / width == range; ++next) {
      high = next->first;
      ports += next->second;
    }
    table.add_row({topology::tier_name(each.tier), each.direction,
                   low == high ? with_commas(low) : fmt::format("{} to {}", with_commas(low), with_commas(high)),
                   with_commas(ports), high == most && least != most ? fabric.label(busiest_of(each).port) : ""});
  }
}

std::string_view describe_adaptivity(routing::Adaptivity adaptivity) {
  switch (adaptivity) {
    case routing::Adaptivity::off: return "Adaptive routing is off.";
    case routing::Adaptivity::on: return "Adaptive routing is on: these figures cover only the static routes.";
    case routing::Adaptivity::private_tables:
      return "Switches use private forwarding tables, which are not read: traffic may go otherwise.";
    default: return "Whether adaptive routing is on is unknown: these are the static routes.";
  }
}

void print_census(std::ostream& out, const Fabric& fabric, const routing::RouteCensus& census, std::size_t ends) {
  out << fmt::format("{} between {}", counted(census.routes, "route"), counted(ends, "host port"));
  if (census.broken > 0) out << ", " << paint(with_commas(census.broken) + " broken", Tone::bad);
  if (census.untraced > 0) out << ", " << with_commas(census.untraced) << " not traced to their end";
  out << ". " << describe_adaptivity(routing::adaptivity_of(fabric)) << '\n';

  Table lengths({{"LINKS", Align::right}, {"ROUTES", Align::right}, {"IF SHORTEST", Align::right}});
  for (const auto& [links, length] : census.lengths)
    lengths.add_row({links, with_commas(length.routes), with_commas(length.shortest)});
  if (lengths.empty()) return;
  lengths.print(out << '\n');
  Table loads({{"FROM"}, {"WAY"}, {"DESTINATIONS", Align::right}, {"PORTS", Align::right}, {"BUSIEST"}});
  for (const routing::PortClass& each : census.classes) add_load_rows(loads, fabric, each);
  if (!loads.empty()) loads.print(out << '\n');
}

void write_census(std::ostream& out, const Fabric& fabric, const routing::RouteCensus& census, bool is_complete) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/routes/1");
    json.member("source", fabric.source);
    json.member("complete", is_complete);
    json.member("adaptive_routing", routing::adaptivity_of(fabric));
    json.member("routes", census.routes);
    json.member("broken", census.broken);
    json.member("untraced", census.untraced);
    json.objects("lengths", census.lengths, [&](const auto& each) {
      json.member("links", each.first);
      json.member("routes", each.second.routes);
      json.member("if_shortest", each.second.shortest);
    });
    json.objects("loads", census.classes, [&](const routing::PortClass& each) {
      json.member("tier", each.tier);
      json.member("direction", each.direction);
      json.objects("histogram", histogram_of(each), [&](const auto& bar) {
        json.member("destinations", bar.first);
        json.member("ports", bar.second);
      });
      json.object("busiest", [&] {
        saved::write_port_reference(json, fabric, busiest_of(each).port);
        json.member("name", fabric.node(busiest_of(each).port).name());
      });
    });
  });
}

}  // namespace

void read_routing(source::Source& source, Fabric& fabric, ReadingKinds more, ProgressLine& progress) {
  mad::Scheduler* scheduler = source.scheduler();
  if (scheduler == nullptr) return;
  const survey::Extent all = survey::whole_fabric(fabric);
  announce_table_reading(progress, fabric, all.nodes,
                         "--from with --tables takes them from the subnet manager's dump instead");
  survey::survey_routes(*scheduler, fabric, all.nodes, survey::TableExtent::lids_in_use, progress.callback());
  survey::survey_readings(*scheduler, fabric, more, all, progress.callback());
}

std::vector<PortRef> chosen_host_ports(const source::Source& source, const Fabric& fabric) {
  const topology::Selection selection = source.select(fabric);
  if (!selection.missing_hosts.empty()) warn("not on the fabric: " + checks::list_names(selection.missing_hosts));
  std::vector<PortRef> ends = routing::host_ports(fabric);
  std::erase_if(ends, [&](PortRef end) { return !selection.nodes[end.node]; });
  return ends;
}

void warn_of_missing_tables(const source::Source& source) {
  warn(source.options().from ? "the file lacks forwarding tables; save the fabric with 'ibwalk --json --routes', or "
                               "give the output of dump_fts with --tables"
                             : "some forwarding tables could not be read");
}

Exit report_routes(std::ostream& out, const source::SourceOptions& options, bool as_json) {
  source::Source source(options);
  ProgressLine progress;
  Fabric fabric = read_fabric(source, progress.callback());
  const std::vector<PortRef> ends = chosen_host_ports(source, fabric);
  read_routing(source, fabric, {ReadingKind::adaptive_routing}, progress);

  const routing::RouteCensus census = routing::take_census(fabric, topology::infer_tiers(fabric), ends);
  const bool is_complete = census.untraced == 0 && fabric.gaps.empty();
  as_json ? write_census(out, fabric, census, is_complete) : print_census(out, fabric, census, ends.size());
  out.flush();
  if (!as_json) warn_if_simulated(fabric);
  warn_of_gaps(fabric, fabric.gaps);
  if (census.untraced > 0 && fabric.gaps.empty()) warn_of_missing_tables(source);
  return census.broken > 0 ? Exit::findings : is_complete ? Exit::clean : Exit::partial;
}

}  // namespace fabric_inspect::cli
