#include "ibwalk/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "diff/change_filter.hpp"
#include "diff/plan/plan_reader.hpp"
#include "model/observation.hpp"
#include "source/saved_fabric.hpp"
#include "survey/counters.hpp"

namespace fabric_inspect::cli {
namespace {

/// What a file lacks, unless the other side lacks it too.
void add_caveats(const Fabric& fabric, const Fabric& other, std::string_view side, std::vector<std::string>& caveats) {
  std::set<std::string_view> shared;
  for (const Gap& gap : other.gaps) shared.insert(gap.detail);
  for (const Gap& gap : fabric.gaps) {
    const bool is_of_file = !gap.at || gap.cause == Cause::not_in_file;
    if (is_of_file && !shared.contains(gap.detail)) caveats.push_back(fmt::format("in the {}, {}", side, gap.detail));
  }
}

void add_unread_modules(const Fabric& before, const Fabric& after, std::vector<std::string>& caveats) {
  if (!Observation(before).held().has(ReadingKind::module)) return;
  std::size_t unread = 0;
  Observation(after).for_each_lack(
      [&](ReadingKind kind, PortRef, Cause) { unread += kind == ReadingKind::module ? 1 : 0; });
  if (unread > 0) caveats.push_back(fmt::format("the modules of {} could not be read", counted(unread, "port")));
}

/// A pipe could keep us waiting, although the other side has long proved unreadable.
bool is_regular(const std::string& path) {
  std::error_code ignored;
  return path != "-" &&
         (std::filesystem::is_regular_file(path, ignored) || std::filesystem::is_directory(path, ignored));
}

}  // namespace

diff::Comparison compare(const DiffArguments& arguments, source::SourceOptions source_options, bool reads_modules) {
  if (arguments.after) {
    if (source_options.from || source_options.demo || source_options.port.adapter || source_options.port.port) {
      throw InputError("diff compares OLD with NEW, or with the fabric of --from, --demo, -C or -P, but not with both");
    }
    source_options.from = arguments.after;
  }
  if (arguments.before == "-" && source_options.from == "-") throw InputError("only one side can be standard input");
  source::Source source(std::move(source_options));
  std::variant<Fabric, diff::CablingPlan> saved;
  Fabric after;
  ProgressLine progress;
  const auto read_before = [&] { saved = source::read_fabric_or_plan(arguments.before); };
  if (source.options().from && is_regular(*source.options().from)) {
    run_side_by_side(read_before, [&] { after = source.read(); });
    warn_of_notes(after);
  } else {
    read_before();
    after = read_fabric(source, progress.callback());
  }
  diff::Comparison comparison{.is_simulated = after.source == Provenance::demo};
  diff::ChangeFilter filter(source.options().selector);
  const topology::Selection selection = filter.add(after);

  if (auto* before = std::get_if<Fabric>(&saved)) {
    warn_of_notes(*before, "in the old fabric, ");
    source.apply_names(*before);
    filter.add(*before);
    // Asking for what the old fabric lacks would load the subnet for nothing.
    ReadingKinds compared{ReadingKind::firmware, ReadingKind::counters, ReadingKind::fec};
    if (reads_modules) compared.add(ReadingKind::module);
    source.take_readings(after, selection, Observation(*before).held() & compared, progress.callback());
    if (mad::Scheduler* scheduler = source.scheduler()) survey::confirm_changed_counters(*scheduler, after, *before);
    add_unread_modules(*before, after, comparison.caveats);
    comparison.changes = diff::diff_fabrics(*before, after, arguments.options);
    comparison.is_simulated = comparison.is_simulated || before->source == Provenance::demo;
    add_caveats(*before, after, "old fabric", comparison.caveats);
    add_caveats(after, *before, "new fabric", comparison.caveats);
  } else {
    comparison.plan = std::get<diff::CablingPlan>(std::move(saved));
    for (const std::string& sentence : diff::describe_passed_over(*comparison.plan)) warn(sentence);
    filter.add(*comparison.plan);
    if (reads_modules) source.take_readings(after, selection, {ReadingKind::module}, progress.callback());
    if (const auto shared = diff::describe_shared_switch_names(*comparison.plan, after)) {
      warn(*shared + "; name them with --node-name-map, or by GUID");
    }
    for (const Gap& gap : selection.nodes.empty() ? after.gaps : selection.gaps) {
      if (gap.cause != Cause::host_not_found) comparison.caveats.push_back("gap: " + describe(after, gap));
    }
    diff::PlanCheck check = diff::check_plan(*comparison.plan, std::move(after));
    comparison.changes = std::move(check.work);
    comparison.recognised_switches = check.nameless_switches;
  }
  if (const auto caveat = filter.describe_missing_hosts()) comparison.caveats.push_back(*caveat);
  std::erase_if(comparison.changes, [&](const diff::Change& change) { return !filter.admits(change); });
  return comparison;
}

Exit conclude(const diff::Comparison& comparison) {
  constexpr std::size_t most = 5;
  if (comparison.is_simulated) warn("this is a simulated fabric");
  if (comparison.recognised_switches > 0) {
    warn("recognised " + counted(comparison.recognised_switches, "switch", "switches") +
         " without a name by the cables; whether each is in its planned rack is not known");
  }
  for (std::size_t i = 0; i < std::min(comparison.caveats.size(), most); ++i) warn(comparison.caveats[i]);
  if (comparison.caveats.size() > most)
    warn(fmt::format("and {} more; --json lists them all", comparison.caveats.size() - most));
  if (comparison.changes.size() > comparison.count_not_seen()) return Exit::findings;
  return comparison.is_complete() ? Exit::clean : Exit::partial;
}

}  // namespace fabric_inspect::cli
