#include <iostream>
#include <sstream>

#include "analysis/lookup.hpp"
#include "base/output_file.hpp"
#include "common/caveats.hpp"
#include "common/colour.hpp"
#include "common/progress.hpp"
#include "common/source_options.hpp"
#include "ibwalk/diff.hpp"
#include "ibwalk/export.hpp"
#include "ibwalk/path.hpp"
#include "ibwalk/reports.hpp"
#include "source/readings.hpp"

namespace fabric_inspect::cli {
namespace {

enum class View : std::uint8_t { summary, nodes, links, gaps, show, path, diff };

struct WalkOptions {
  View view = View::summary;
  SourceOptions source;
  Readings readings;
  std::optional<Format> format;
  std::optional<std::string> output;
  std::vector<std::string> thing;
  PathArguments path;
  DiffArguments diff;
};

/// Nothing where the user wanted only help.
std::optional<WalkOptions> parse_walk_options(int argc, char** argv) {
  WalkOptions options;
  CommandLine line("ibwalk", "The inventory of an InfiniBand subnet. Without a command, a summary.");
  std::vector<std::pair<View, Command>> commands;
  const auto add = [&](View view, const char* name, const char* summary) {
    return commands.emplace_back(view, line.subcommand(name, summary)).second;
  };
  add(View::nodes, "nodes", "Every switch, adapter and router").examples({"ibwalk nodes --firmware"});
  add(View::links, "links", "Every link, with its rate and state").examples({"ibwalk links --hosts 'gpu[001-004]'"});
  add(View::gaps, "gaps", "Every place where something did not answer").examples({"ibwalk gaps --from fabric.json"});
  Command show = add(View::show, "show", "One host or node, port by port");
  show.positional("THING", texts(options.thing), "A host, name, GUID or LID").repeatable().required();
  show.examples({"ibwalk show node01 --counters", "ibwalk show lid 12"});
  Command path = add(View::path, "path", "The route from one node to another, hop by hop");
  path.positional("FROM", text(options.path.from), "A host, name, GUID or LID").required();
  path.positional("TO", text(options.path.to), "The same").required();
  path.examples({"ibwalk path node01 node02", "ibwalk path gpu01 gpu02 --rail mlx5_3"});
  Command diff = add(View::diff, "diff", "What changed since a saved fabric, or differs from a cabling plan");
  diff.positional("OLD", text(options.diff.before), "A snapshot, an ibnetdiscover dump, or a cabling plan in CSV")
      .required();
  diff.positional("NEW", text(options.diff.after), "A snapshot or a dump; by default the live fabric");
  diff.flag("--lids", options.diff.options.lids, "Also report LIDs that changed");
  diff.examples({"ibwalk diff yesterday.json", "ibwalk diff old.topo new.topo --json",
                 "ibwalk diff plan.csv --hosts 'gpu[001-032]'"});

  bool json = false;
  const Option json_flag = line.flag("--json", json, "The whole snapshot, or the changes, as JSON");
  const Parser format = [&](const std::string& given) { options.format = parse_choice<Format>(given); };
  line.option("--format", "NAME", format, "Export as csv, dot, slurm, ibnetdiscover or html")
      .suggest(kWords<Format>)
      .excludes(json_flag);
  line.option("-o,--output", "FILE", text(options.output), "Replace FILE with the output, in one step");
  line.flag("--firmware", options.readings.firmware, "Also ask each device for its firmware");
  line.flag("--counters", options.readings.counters, "Also read each port's counters");
  line.flag("--routes", options.readings.routes, "Also read the forwarding and partition tables");
  bool all = false;
  line.flag("--all", all, "All three");
  add_source_options(line, options.source);
  line.examples({"ibwalk --json -o fabric.json", "ibwalk diff fabric.json", "ibwalk --from fabric.json show node01",
                 "ibwalk --demo --format html -o map.html"});
  if (!line.parse(argc, argv)) return std::nullopt;

  for (const auto& [view, command] : commands) {
    if (command.chosen()) options.view = view;
  }
  if (all) options.readings = {true, true, true};
  if (json) options.format = Format::json;
  if (options.output == "-" || options.output == "/dev/stdout") options.output.reset();
  if (options.format && options.view != View::summary &&
      ((options.view != View::diff && options.view != View::path) || options.format != Format::json)) {
    throw InputError(json ? "--json gives the whole snapshot, and takes no table's name"
                          : "--format exports the whole fabric, and takes no command");
  }
  return options;
}

Exit report_changes(std::ostream& out, const WalkOptions& options) {
  const Comparison comparison = compare(options.diff, options.source);
  options.format ? write_comparison(out, comparison) : print_comparison(out, comparison);
  out.flush();
  return conclude(comparison);
}

Exit report_route(std::ostream& out, const WalkOptions& options) {
  return report_path(out, options.path, options.source, options.format.has_value());
}

struct Inventory {
  Fabric fabric;
  Tiers tiers;                        // only for the exports that show them
  std::vector<std::string> oddities;  // only for the summary
  std::optional<std::string> other_fabrics;
};

Inventory take_inventory(const WalkOptions& options) {
  Source source(options.source);
  ProgressLine progress;
  Fabric fabric = source.read(progress.callback());
  const Selection selection = source.select(fabric);
  take_readings(source, fabric, selection, options.readings, progress.callback());
  Tiers tiers;
  if (options.format.value_or(Format::json) != Format::json)
    tiers = keep_tiers(infer_tiers(fabric), selection.node_list());
  std::vector<std::string> oddities;
  if (options.view == View::summary && !options.format) oddities = find_oddities(fabric, options.source.selector);
  auto other_fabrics = source.note_on_other_fabrics(fabric);
  if (!options.source.selector.selects_all()) narrow(fabric, selection);
  return {std::move(fabric), std::move(tiers), std::move(oddities), std::move(other_fabrics)};
}

/// ibtop writes a port as "leaf01:12".
std::vector<NodeIndex> nodes_to_show(const Fabric& fabric, std::string_view thing) {
  const std::size_t colon = thing.rfind(':');
  const bool names_port = colon != std::string_view::npos && parse_number<PortNumber>(thing.substr(colon + 1));
  return look_up_or_throw(fabric, names_port && look_up(fabric, thing).empty() ? thing.substr(0, colon) : thing);
}

Exit report_inventory(std::ostream& out, const WalkOptions& options) {
  const auto [fabric, tiers, oddities, other_fabrics] = take_inventory(options);
  if (other_fabrics) warn(*other_fabrics);
  if (options.view == View::summary && !options.format) {
    print_summary(out, fabric, oddities);
    return fabric.is_complete() ? Exit::clean : Exit::partial;
  }
  if (options.format) write_export(out, *options.format, fabric, tiers);
  if (options.view == View::nodes) print_nodes(out, fabric);
  if (options.view == View::links) print_links(out, fabric);
  if (options.view == View::gaps) print_gaps(out, fabric);
  if (options.view == View::show) print_details(out, fabric, nodes_to_show(fabric, join(options.thing, " ")));
  out.flush();
  if (!options.format) warn_if_simulated(fabric);
  return warn_if_partial(fabric);
}

Exit ibwalk(int argc, char** argv) {
  const std::optional<WalkOptions> options = parse_walk_options(argc, argv);
  if (!options) return Exit::clean;
  const auto report = options->view == View::diff   ? report_changes
                      : options->view == View::path ? report_route
                                                    : report_inventory;
  if (!options->output) return report(std::cout, *options);

  check_replaceable(*options->output);
  turn_colour_off();
  std::ostringstream out;
  out.exceptions(std::ios::badbit);
  const Exit exit = report(out, *options);
  replace_file(*options->output, out.view());
  return exit;
}

}  // namespace
}  // namespace fabric_inspect::cli

int main(int argc, char** argv) {
  return fabric_inspect::cli::run("ibwalk", [&] { return fabric_inspect::cli::ibwalk(argc, argv); });
}
