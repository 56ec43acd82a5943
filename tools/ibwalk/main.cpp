#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/colour.hpp"
#include "common/progress.hpp"
#include "common/table_notice.hpp"
#include "exports/work_list.hpp"
#include "ibwalk/impact.hpp"
#include "ibwalk/models.hpp"
#include "ibwalk/options.hpp"
#include "ibwalk/physical_tables.hpp"
#include "ibwalk/reports.hpp"
#include "ibwalk/routes.hpp"

namespace fabric_inspect::cli {
namespace {

Exit report_changes(std::ostream& out, const WalkOptions& options) {
  const diff::Comparison comparison = compare(options.diff, options.source, options.checks.physical);
  if (options.format == Format::json) diff::write_comparison(out, comparison);
  if (options.format == Format::csv) exports::write_work_list(out, comparison);
  if (!options.format) print_comparison(out, comparison);
  out.flush();
  return conclude(comparison);
}

Exit report_route(std::ostream& out, const WalkOptions& options) {
  return report_path(out, options.path, options.source, options.format.has_value());
}

bool lists_physical(View view) { return view == View::cables || view == View::sensors; }

Inventory take_inventory(const WalkOptions& options) {
  const checks::FabricQuestion question = question_of(options.checks, options.source.selector);
  source::Source source(options.source);
  ProgressLine progress;
  Inventory inventory{read_fabric(source, progress.callback())};
  if (options.format == Format::node_name_map) inventory.names = source.names();
  Fabric& fabric = inventory.fabric;
  if (question.plan) diff::name_switches(*question.plan, fabric);
  const topology::Selection selection = source.select(fabric);
  if (options.readings.has(ReadingKind::routes) && !options.source.from)
    announce_table_reading(progress, fabric, selection.node_list(), "to skip them, give neither --routes nor --all");
  source.take_readings(fabric, selection, options.readings, progress.callback());
  if (options.format.value_or(Format::json) != Format::json || lists_physical(options.view)) {
    inventory.tiers = topology::keep_tiers(topology::infer_tiers(fabric), selection.node_list());
  }
  const bool is_summary = !options.format && options.view == View::summary;
  const auto judge = [&] {
    if (!is_summary && !(options.format && shows_findings(*options.format))) return;
    inventory.diagnosis = checks::diagnose(fabric, source.earlier(), question);
    inventory.faults = checks::FaultMap(fabric, inventory.diagnosis);
  };
  const auto count = [&] { inventory.tally = is_summary ? tally_of(fabric) : Tally{}; };
  if (is_summary && options.source.selector.selects_all()) {
    run_side_by_side(judge, count);
  } else {
    judge();
    if (!options.source.selector.selects_all()) topology::narrow(fabric, selection);
    count();
  }
  return inventory;
}

/// Says which of the readings that were asked for a saved fabric does not hold. False where there are none.
bool warn_of_unsaved_readings(const Fabric& fabric, const WalkOptions& options) {
  if (!options.source.from || options.readings.empty()) return false;
  ReadingKinds held = Observation(fabric).held();
  // ibdiagnet's files have the partitions, which --routes asks for too, without any forwarding table.
  if (!held.has(ReadingKind::routes) && std::ranges::any_of(fabric.nodes, &Node::is_switch))
    held.remove(ReadingKind::partitions);
  if (!held.has(ReadingKind::counters)) held.remove(ReadingKind::fec);
  std::vector<std::string> lacking;
  for (const ReadingKind kind : options.readings.list()) {
    if ((held & readings_of_option(info(kind).option)).empty()) lacking.emplace_back(info(kind).option);
  }
  sort_unique(lacking);
  if (lacking.empty()) return false;
  warn(fmt::format("the file holds nothing for {0}; save the fabric with 'ibwalk --json {0}'", join(lacking, " ")));
  return true;
}

/// The same where the listing's own reading was never asked for.
bool warn_of_unasked_listing(const Fabric& fabric, const WalkOptions& options) {
  if (!lists_physical(options.view) || options.checks.physical) return false;
  const ReadingKinds listed = options.view == View::cables ? ReadingKinds{ReadingKind::module, ReadingKind::physical}
                                                           : ReadingKinds{ReadingKind::sensors};
  if (!(Observation(fabric).held() & listed).empty()) return false;
  warn(fmt::format("no {} read; {}", options.view == View::cables ? "module or error rate was" : "sensor was",
                   options.source.from ? "save the fabric with 'ibwalk --json --physical'" : "add --physical"));
  return true;
}

void report_table(std::ostream& out, const Fabric& fabric, const WalkOptions& options) {
  const bool as_json = options.format.has_value();
  const std::string thing = join(options.thing, " ");
  if (options.view == View::nodes) (as_json ? write_nodes : print_nodes)(out, fabric);
  if (options.view == View::gaps) print_gaps(out, fabric);
  if (options.view == View::links)
    (as_json ? write_links : print_links)(out, fabric,
                                          list_links(fabric, find_shown(fabric, thing), options.with_down_ports));
  if (options.view != View::show) return;
  if (trim(thing).empty()) throw InputError("show needs a host, a name, a GUID or a LID");
  (as_json ? write_details : print_details)(out, fabric, find_shown(fabric, thing));
}

Exit report_inventory(std::ostream& out, const WalkOptions& options) {
  // Never freed: that takes a tenth of the time with a large fabric, and the process is about to end.
  static const Inventory& inventory = *new Inventory(take_inventory(options));
  const Fabric& fabric = inventory.fabric;
  const bool lacks_readings = warn_of_unsaved_readings(fabric, options) || warn_of_unasked_listing(fabric, options);
  if (options.view == View::summary && !options.format) {
    print_summary(out, fabric, inventory.tally, inventory.diagnosis);
    return inventory.tally.unseen.empty() && !lacks_readings ? Exit::clean : Exit::partial;
  }
  if (options.view == View::cables) print_cables(out, inventory, options.format);
  if (options.view == View::sensors) print_sensors(out, inventory, options.format);
  if (options.format && options.view == View::summary) write_export(out, *options.format, inventory, options.source);
  report_table(out, fabric, options);
  out.flush();
  if (!options.format || (lists_physical(options.view) && options.format == Format::csv)) warn_if_simulated(fabric);
  const Exit exit = warn_if_partial(Observation(fabric));
  return lacks_readings ? Exit::partial : exit;
}

Exit report(std::ostream& out, const WalkOptions& options) {
  switch (options.view) {
    case View::diff: return report_changes(out, options);
    case View::path: return report_route(out, options);
    case View::routes: return report_routes(out, options.source, options.format.has_value());
    case View::impact: return report_impact(out, options.thing, options.source, options.format.has_value());
    case View::models: return report_models(out, options.source, options.checks.physical);
    default: return report_inventory(out, options);
  }
}

Exit ibwalk(int argc, char** argv) {
  std::optional<WalkOptions> options = parse_walk_options(argc, argv);
  if (!options) return Exit::clean;
  if (options->checks.physical) options->readings.add(readings_of_option(kPhysicalOption));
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
