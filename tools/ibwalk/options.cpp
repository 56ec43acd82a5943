#include "ibwalk/options.hpp"

#include "base/error.hpp"
#include "common/source_options.hpp"

namespace fabric_inspect::cli {

namespace {

void check_format(const WalkOptions& options) {
  for (const std::string_view format_name : kWords<Format>) {
    const std::string ending = "." + std::string(format_name);
    if (options.format || options.view != View::summary || !options.output.value_or("").ends_with(ending)) continue;
    throw InputError("-o would put the summary, as plain text, into a " + ending + " file",
                     "add --format " + ending.substr(1));
  }
  if (!options.format || options.view == View::summary) return;
  if (options.view == View::gaps) throw InputError("gaps takes no format", "the snapshot of 'ibwalk --json' has them");
  if (options.view == View::models) throw InputError("models takes no format", "--capture keeps what it was told");
  const bool comes_as_csv = options.view == View::diff || options.view == View::cables || options.view == View::sensors;
  if (comes_as_csv && options.format != Format::json && options.format != Format::csv)
    throw InputError("this table comes as csv or json");
  if (!comes_as_csv && options.format != Format::json) {
    throw InputError("--format exports the whole fabric, and takes no command");
  }
}

std::vector<std::pair<View, Command>> add_commands(CommandLine& line, WalkOptions& options) {
  std::vector<std::pair<View, Command>> commands;
  const auto add = [&](View view, const char* name, const char* summary) {
    return commands.emplace_back(view, line.subcommand(name, summary)).second;
  };
  add(View::nodes, "nodes", "Every switch, adapter and router").examples({"ibwalk nodes --firmware"});
  Command links = add(View::links, "links", "Every link, with its rate and state");
  links.positional("THING", texts(options.thing), "Only those of this switch or host").repeatable();
  links.flag("--down", options.with_down_ports, "Also the ports that have no link");
  links.examples({"ibwalk links --hosts 'gpu[001-004]'", "ibwalk links leaf01 --down --json"});
  add(View::gaps, "gaps", "Every place where something did not answer").examples({"ibwalk gaps --from fabric.json"});
  add(View::cables, "cables", "Every cable, with both ends' modules and error rates")
      .examples({"ibwalk cables --physical", "ibwalk cables --physical --format csv -o cables.csv"});
  add(View::sensors, "sensors", "Temperatures, fans and power supplies").examples({"ibwalk sensors --physical --json"});
  Command show = add(View::show, "show", "One host or node, port by port");
  show.positional("THING", texts(options.thing), "A host, name, GUID or LID, perhaps with a port")
      .repeatable()
      .required();
  show.examples({"ibwalk show node01 --counters", "ibwalk show leaf01:3 --counters", "ibwalk show lid 12"});
  Command path = add(View::path, "path", "The route from one node to another, hop by hop");
  path.positional("FROM", text(options.path.from), "A host, name, GUID or LID").required();
  path.positional("TO", text(options.path.to), "The same").required();
  path.examples({"ibwalk path node01 node02", "ibwalk path gpu01 gpu02 --rail mlx5_3"});
  add(View::routes, "routes", "How long the routes are, and how they spread over the links")
      .examples({"ibwalk routes", "ibwalk routes --from fabric.topo --tables opensm.fdbs"});
  Command impact = add(View::impact, "impact", "What taking ports or switches out would do; it changes nothing");
  impact.positional("THING", texts(options.thing), "A switch or a host, perhaps with a port").repeatable().required();
  impact.examples({"ibwalk impact leaf01:33", "ibwalk impact spine1 spine2 --json"});
  Command diff = add(View::diff, "diff", "What changed since a saved fabric, or differs from a cabling plan");
  diff.positional("OLD", text(options.diff.before), "A saved fabric, as for --from, or a cabling plan in CSV")
      .required();
  diff.positional("NEW", text(options.diff.after), "A saved fabric; by default the live fabric");
  diff.flag("--lids", options.diff.options.lids, "Also report LIDs that changed");
  diff.examples({"ibwalk diff yesterday.json", "ibwalk diff old.topo new.topo --json",
                 "ibwalk diff plan.csv --hosts 'gpu[001-032]'"});
  add(View::models, "models", "What one device of each model answers, and how fast")
      .examples({"ibwalk models --physical"});
  return commands;
}

}  // namespace

std::optional<WalkOptions> parse_walk_options(int argc, char** argv) {
  WalkOptions options;
  CommandLine line("ibwalk", "The inventory of an InfiniBand subnet. Without a command, a summary.");
  const std::vector<std::pair<View, Command>> commands = add_commands(line, options);

  bool json = false;
  const Option json_flag = line.flag("--json", json, "The whole snapshot, or a command's result, as JSON");
  const Parser format = [&](const std::string& given) { options.format = parse_choice<Format>(given); };
  line.option("--format", "NAME", format, "Export: csv, dot, html, slurm, slurm-block, ibnetdiscover, node-name-map")
      .suggest(kWords<Format>)
      .excludes(json_flag);
  line.option("-o,--output", "FILE", text(options.output), "Replace FILE with the output, in one step");
  const auto asking = [&](std::string_view option) -> Parser {
    return [&options, option](const std::string&) { options.readings.add(readings_of_option(option)); };
  };
  line.action("--firmware", asking("--firmware"), "Also ask each device for its firmware");
  line.action("--counters", asking("--counters"), "Also read each port's counters");
  line.action("--routes", asking("--routes"), "Also read the forwarding and partition tables");
  bool all = false;
  line.flag("--all", all, "All three");
  line.action("--error-details", asking("--error-details"), "Also read each port's PortRcvErrorDetails").group("");
  add_check_options(line, options.checks, ChecksAre::a_part);
  add_plan_option(line, options.checks, "A cabling plan, which names the switches");
  add_source_options(line, options.source);
  line.examples({"ibwalk --json -o fabric.json", "ibwalk diff fabric.json", "ibwalk --from fabric.json show node01",
                 "ibwalk --demo --format html -o map.html"});
  if (!line.parse(argc, argv)) return std::nullopt;

  for (const auto& [view, command] : commands) {
    if (command.chosen()) options.view = view;
  }
  for (const std::string_view option : {"--firmware", "--counters", "--routes"}) {
    if (all) options.readings.add(readings_of_option(option));
  }
  if (json) options.format = Format::json;
  if (options.output == "-" || options.output == "/dev/stdout") options.output.reset();
  check_format(options);
  return options;
}

}  // namespace fabric_inspect::cli
