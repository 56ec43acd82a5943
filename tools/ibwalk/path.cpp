#include "ibwalk/path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "common/table.hpp"
#include "model/naming.hpp"
#include "model/panel.hpp"
#include "model/routes.hpp"
#include "routing/adaptive.hpp"
#include "routing/route_trace.hpp"
#include "saved/snapshot.hpp"
#include "survey/adaptive_routing.hpp"
#include "survey/counters.hpp"
#include "survey/routes.hpp"
#include "topology/lookup.hpp"

namespace fabric_inspect::cli {
namespace {

struct Terminal {
  PortRef at;
  std::optional<Lid> lid;  // where the user named one of the port's
};

/// Of a host with several adapters, the first that --rail leaves.
Terminal find_terminal(const Fabric& fabric, const topology::Selection& selection, const std::string& thing) {
  std::vector<NodeIndex> nodes = topology::look_up_or_throw(fabric, thing);
  std::erase_if(nodes, [&](NodeIndex index) { return !selection.nodes[index] || fabric.nodes[index].ports.empty(); });
  if (nodes.empty())
    throw InputError(fmt::format("'{}' has no port here, or none that --rail and --hosts leave", thing));
  std::ranges::sort(nodes, natural_less, [&](NodeIndex index) { return fabric.nodes[index].label(); });
  const Node& node = fabric.nodes[nodes.front()];
  if (nodes.size() > 1) {
    warn(fmt::format("'{}' is {}; taking {} (choose by its full name, or with --rail)", thing,
                     counted(nodes.size(), "node"), node.label()));
  }
  if (node.is_switch()) return {{nodes.front(), 0}};
  const std::optional<Lid> lid = topology::parse_lid(thing);
  for (const Port& port : node.ports) {
    if (lid && std::ranges::count(lids_of(port.address), *lid) > 0) return {{nodes.front(), port.number}, lid};
    if (port.address->port_guid && port.address->port_guid == parse_guid(thing)) return {{nodes.front(), port.number}};
  }
  const auto has_lid = std::ranges::find_if(node.ports, [](const Port& port) { return port.address->lid.has_value(); });
  return {{nodes.front(), (has_lid == node.ports.end() ? node.ports.front() : *has_lid).number}};
}

const Port& port_or_blank(const Fabric& fabric, PortRef ref) {
  static const Port kBlank;
  const Port* port = fabric.node(ref).find_port(ref.port);
  return port != nullptr ? *port : kBlank;
}

std::vector<PortRef> ports_on(const Fabric& fabric, const routing::LftPath& route, std::vector<PortRef> other_exits) {
  std::vector<PortRef> ports;
  other_exits.insert(other_exits.begin(), route.hops.begin(), route.hops.end());
  for (const PortRef hop : other_exits) {
    if (const auto peer = port_or_blank(fabric, hop).peer) ports.insert(ports.end(), {hop, *peer});
  }
  return ports;
}

void for_each_error(const Port& port, auto visit) {
  for (const Counter counter : kCounters) {
    const std::uint64_t total = port.counters->values[counter].value_or(0);
    if (is_error(counter) && total > 0) visit(counter, total);
  }
}

Cell describe_link_errors(const Fabric& fabric, const Port& sender) {
  if (!sender.peer) return std::nullopt;
  const Port& receiver = fabric.port(*sender.peer);
  if (!sender.counters && !receiver.counters) return std::nullopt;
  std::vector<std::string> ends;
  for (const Port* port : {&sender, &receiver}) {
    std::vector<std::string> counts;
    if (!port->counters) counts.emplace_back("not read");
    if (port->counters) {
      for_each_error(*port, [&](Counter counter, std::uint64_t total) {
        counts.push_back(fmt::format("{} {}", info(counter).name,
                                     describe_count(total, port->counters->values.is_saturated(counter))));
      });
    }
    if (!counts.empty()) ends.push_back(fmt::format("{}: {}", port == &sender ? "sender" : "receiver", join(counts)));
  }
  return ends.empty() ? Cell("none") : Cell(join(ends, "; "), Tone::warning);
}

/// The other links between switches that adaptive routing uses, where it is on.
std::vector<PortRef> adaptive_exits(const Fabric& fabric, const routing::LftPath& route) {
  if (!routing::spreads_traffic(routing::adaptivity_of(fabric))) return {};
  std::vector<PortRef> exits = routing::shortest_path_exits(fabric, route.from, route.to);
  std::erase_if(exits, [&](PortRef exit) { return std::ranges::count(route.hops, exit) > 0; });
  return exits;
}

std::vector<NodeIndex> switches_on_the_way(const Fabric& fabric, const routing::LftPath& route) {
  std::set<NodeIndex> nodes;
  for (const PortRef exit : routing::shortest_path_exits(fabric, route.from, route.to)) nodes.insert(exit.node);
  for (const PortRef hop : route.hops) nodes.insert(hop.node);
  return {nodes.begin(), nodes.end()};
}

void print_hops(std::ostream& out, const Fabric& fabric, std::span<const PortRef> exits) {
  Table table({{"FROM"}, {"PORT", Align::right}, {"TO"}, {"PORT", Align::right}, {"RATE"}, {"ERRORS"}});
  for (const PortRef hop : exits) {
    const Port& port = port_or_blank(fabric, hop);
    table.add_row({distinct_label(fabric.node(hop)), number_and_label(fabric.node(hop), hop.port),
                   port.peer ? Cell(distinct_label(fabric.node(*port.peer))) : std::nullopt,
                   port.peer ? Cell(number_and_label(fabric.node(*port.peer), port.peer->port)) : std::nullopt,
                   fabric.reported_rate(hop), describe_link_errors(fabric, port)});
  }
  if (!table.empty()) table.print(out << '\n');
}

/// Whether every switch on the route has said that it is off.
bool is_static(const Fabric& fabric, const routing::LftPath& route) {
  return std::ranges::all_of(
             route.hops,
             [&](PortRef hop) { return !fabric.node(hop).is_switch() || fabric.node(hop).adaptive_routing; }) &&
         !routing::spreads_traffic(routing::adaptivity_of(fabric));
}

void print_route(std::ostream& out, const Fabric& fabric, const routing::LftPath& route) {
  out << fmt::format(
      "From {} to {}{}: {}\n", fabric.label(route.from), fabric.label(route.to),
      route.lid ? fmt::format(" (LID {})", raw(*route.lid)) : "",
      route.end == routing::RouteEnd::arrived
          ? counted(route.hops.size(), "link")
          : paint(fmt::format("{}: {}", routing::is_broken(route.end) ? "broken" : "not traced to its end",
                              routing::describe_stop(fabric, route.end, route.stop)),
                  Tone::bad));
  print_hops(out, fabric, route.hops);
  if (routing::adaptivity_of(fabric) == routing::Adaptivity::private_tables)
    out << "\nSwitches use private forwarding tables, which are not read: packets may go another way.\n";
  if (const std::vector<PortRef> others = adaptive_exits(fabric, route); !others.empty()) {
    out << fmt::format(
        "\nThat is the static route. With adaptive routing, the traffic also uses {} on paths as short:\n",
        counted(others.size(), "link"));
    return print_hops(out, fabric, others);
  }

  const std::vector<unsigned> alternatives = routing::count_alternatives(fabric, route);
  std::vector<std::string> forks;
  for (std::size_t i = 0; i < route.hops.size(); ++i) {
    if (alternatives[i] > 0)
      forks.push_back(fmt::format("{} from {}", alternatives[i], distinct_label(fabric.node(route.hops[i]))));
  }
  if (forks.empty()) return;
  if (is_static(fabric, route))
    return void(out << "\nAdaptive routing is off, so this is the only route; the way back has its own.\n");
  out << "\nThis is the static route; the way back has its own. Adaptive routing, where it is on,\n"
      << "may spread the traffic over other links that are as short: " << join(forks) << ".\n";
}

void write_port_errors(json::Writer& json, const Port& port) {
  if (!port.counters) return json.member("errors", std::nullopt);
  json.object("errors", [&] {
    for_each_error(port, [&](Counter counter, std::uint64_t total) { json.member(info(counter).key, total); });
  });
}

void write_route(std::ostream& out, const Fabric& fabric, const routing::LftPath& route) {
  const std::vector<unsigned> alternatives = routing::count_alternatives(fabric, route);
  json::Writer json(out);
  const auto write_end = [&](PortRef end) {
    saved::write_port_reference(json, fabric, end);
    json.member("name", fabric.node(end).name());
  };
  json.object([&] {
    json.member("schema", "fabric-inspect/path/1");
    json.member("source", fabric.source);
    json.member("complete", route.end == routing::RouteEnd::arrived);
    json.member("end", route.end);
    json.member("detail", routing::describe_stop(fabric, route.end, route.stop));
    json.object("from", [&] { write_end(route.from); });
    json.object("to", [&] { write_end(route.to); });
    json.member("lid", route.lid);
    const auto write_link = [&](PortRef hop) {
      const Port& port = port_or_blank(fabric, hop);
      write_end(hop);
      json.member("width", port.link->width);
      json.member("speed", port.link->speed);
      write_port_errors(json, port);
      if (!port.peer) return json.member("peer", std::nullopt);
      json.object("peer", [&] {
        write_end(*port.peer);
        write_port_errors(json, fabric.port(*port.peer));
      });
    };
    json.objects("hops", route.hops, [&, i = std::size_t{0}](PortRef hop) mutable {
      write_link(hop);
      json.member("alternatives", alternatives[i++]);
    });
    json.member("adaptive_routing",
                is_static(fabric, route) ? routing::Adaptivity::off : routing::adaptivity_of(fabric));
    json.objects("adaptive_links", adaptive_exits(fabric, route), write_link);
  });
}

/// Names the saved tables that are damaged. True where the route went by one.
bool warn_of_saved_tables(const Fabric& fabric, const routing::LftPath& route) {
  const auto is_doubtful = [&](PortRef at) { return fabric.node(at).routes && fabric.node(at).routes.missing(); };
  const bool is_on_the_way = std::ranges::any_of(route.hops, is_doubtful) || is_doubtful(route.stop);
  std::vector<Gap> gaps = fabric.gaps;
  std::erase_if(gaps,
                [&](const Gap& gap) { return gap.at ? gap.at->port != 0 || !is_doubtful(*gap.at) : !is_on_the_way; });
  warn_of_gaps(fabric, gaps);
  if (route.end == routing::RouteEnd::table_unread && !is_doubtful(route.stop)) {
    warn(
        "the file lacks a forwarding table on the way; save the fabric with 'ibwalk --json --routes', or give the "
        "output of dump_fts with --tables");
  }
  return is_on_the_way;
}

}  // namespace

Exit report_path(std::ostream& out, const PathArguments& arguments, const source::SourceOptions& options,
                 bool as_json) {
  source::Source source(options);
  Fabric fabric = read_fabric(source, ProgressLine().callback());
  const topology::Selection selection = source.select(fabric);
  const PortRef from = find_terminal(fabric, selection, arguments.from).at;
  const auto [to, lid] = find_terminal(fabric, selection, arguments.to);
  mad::Scheduler* scheduler = source.scheduler();
  if (scheduler != nullptr) survey::survey_route(*scheduler, fabric, from, to, lid);
  const routing::LftPath route = routing::trace_route(fabric, from, to, lid);
  if (scheduler != nullptr) survey::survey_adaptive_routing(*scheduler, fabric, switches_on_the_way(fabric, route));
  const std::vector<PortRef> ports = ports_on(fabric, route, adaptive_exits(fabric, route));
  if (scheduler != nullptr) {
    survey::CounterReader reader(*scheduler);
    survey::survey_counters(reader, fabric, ports);
  }
  as_json ? write_route(out, fabric, route) : print_route(out, fabric, route);
  out.flush();
  if (!as_json) warn_if_simulated(fabric);
  const bool has_doubtful_table = scheduler == nullptr && warn_of_saved_tables(fabric, route);
  if (routing::is_broken(route.end)) return Exit::findings;
  const auto is_unread = [&](PortRef ref) {
    return Observation(fabric).is_lack(ReadingKind::counters, ref, fabric.port(ref).counters.missing());
  };
  if (std::ranges::any_of(ports, is_unread)) warn("the counters of some ports on the way could not be read");
  return route.end == routing::RouteEnd::arrived && !has_doubtful_table && std::ranges::none_of(ports, is_unread)
             ? Exit::clean
             : Exit::partial;
}

}  // namespace fabric_inspect::cli
