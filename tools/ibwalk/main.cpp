#include <iostream>
#include <numeric>

#include "analysis/lookup.hpp"
#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "common/source_options.hpp"
#include "formats/snapshot.hpp"
#include "ibwalk/reports.hpp"
#include "survey/counters.hpp"
#include "survey/firmware.hpp"

namespace fabric_inspect::cli {
namespace {

struct WalkOptions {
  SourceOptions source;
  bool json = false;
  bool firmware = false;
  bool counters = false;
  std::vector<std::string> thing;
};

Fabric survey(const WalkOptions& options) {
  Source source(options.source);
  ProgressLine progress;
  Fabric fabric = source.read(progress.callback());
  if (options.firmware && source.scheduler() != nullptr) {
    std::vector<NodeIndex> nodes(fabric.nodes.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    survey_firmware(*source.scheduler(), fabric, nodes, progress.callback());
  }
  if (options.counters && source.scheduler() != nullptr) {
    CounterReader reader(*source.scheduler());
    const std::vector<PortRef> ports = ports_with_counters(fabric);
    survey_counters(reader, fabric, ports, progress.callback());
    survey_fec_counters(reader, fabric, ports);
  }
  return fabric;
}

Exit ibwalk(int argc, char** argv) {
  WalkOptions options;
  CommandLine line("ibwalk", "The inventory of an InfiniBand subnet. Without a command, a summary.");
  const Command nodes = line.subcommand("nodes", "Every switch, adapter and router");
  const Command links = line.subcommand("links", "Every link, with its rate and state");
  const Command gaps = line.subcommand("gaps", "Every place where something did not answer");
  Command show = line.subcommand("show", "One host or node, port by port");
  show.positional("THING", texts(options.thing), "A host, name, GUID or LID").repeatable().required();
  line.flag("--json", options.json, "The whole snapshot, as JSON");
  line.flag("--firmware", options.firmware, "Also ask each device for its firmware");
  line.flag("--counters", options.counters, "Also read each port's counters");
  add_source_options(line, options.source);
  line.examples({"ibwalk --json > fabric.json", "ibwalk --from fabric.json show node01", "ibwalk --demo links"});
  if (!line.parse(argc, argv)) return Exit::clean;
  const bool is_table = nodes.chosen() || links.chosen() || gaps.chosen() || show.chosen();
  if (options.json && is_table) throw InputError("--json gives the whole snapshot, and takes no table's name");

  const Fabric fabric = survey(options);
  if (!options.json && !is_table) {
    print_summary(std::cout, fabric);
    return fabric.is_complete() ? Exit::clean : Exit::partial;
  }
  if (options.json) write_snapshot(std::cout, fabric);
  if (nodes.chosen()) print_nodes(std::cout, fabric);
  if (links.chosen()) print_links(std::cout, fabric);
  if (gaps.chosen()) print_gaps(std::cout, fabric);
  if (show.chosen()) print_details(std::cout, fabric, look_up_or_throw(fabric, join(options.thing, " ")));
  std::cout.flush();
  if (is_table) warn_if_simulated(fabric);
  return warn_if_partial(fabric);
}

}  // namespace
}  // namespace fabric_inspect::cli

int main(int argc, char** argv) {
  return fabric_inspect::cli::run("ibwalk", [&] { return fabric_inspect::cli::ibwalk(argc, argv); });
}
