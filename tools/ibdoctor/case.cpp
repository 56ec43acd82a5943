#include "ibdoctor/case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "checks/fabric/counter_evidence.hpp"
#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "common/run.hpp"
#include "common/stop_signals.hpp"
#include "common/table_notice.hpp"
#include "diff/plan/cabling_plan.hpp"
#include "source/saved_fabric.hpp"
#include "survey/checkup.hpp"
#include "survey/counters.hpp"
#include "topology/lookup.hpp"

namespace fabric_inspect::cli {
namespace {

/// What the user asks now replaces what a saved case asked.
checks::FabricQuestion merged(checks::FabricQuestion asked, checks::FabricQuestion saved) {
  if (asked.selector.selects_all()) asked.selector = std::move(saved.selector);
  if (!asked.expected_rate) asked.expected_rate = saved.expected_rate;
  if (asked.host_rates.groups().empty()) asked.host_rates = std::move(saved.host_rates);
  if (!asked.plan) asked.plan = std::move(saved.plan);
  if (asked.rules.only.empty() && asked.rules.skip.empty()) {
    asked.rules.only = std::move(saved.rules.only);
    asked.rules.skip = std::move(saved.rules.skip);
  }
  return asked;
}

void check_is_earlier(const Fabric& earlier, const Fabric& fabric, const std::string& option, const std::string& path) {
  if (std::ranges::none_of(earlier.nodes, [&](const Node& node) { return fabric.find(node.id).has_value(); })) {
    throw InputError(option + ": " + input_name(path) + " is of another fabric: they share no node");
  }
  for (const Fabric* each : {&earlier, &fabric}) {
    if (each->taken_at || each->source != Provenance::ibdiagnet ||
        !Observation(*each).held().has(ReadingKind::counters))
      continue;
    throw InputError(option +
                     ": a run of ibdiagnet does not say when it was made, so the time between the two is unknown");
  }
  if (earlier.taken_at && fabric.taken_at && earlier.taken_at > fabric.taken_at) {
    throw InputError(option + ": " + input_name(path) + " was taken later than the fabric that is judged");
  }
}

std::string how_to_skip_tables(const checks::FabricQuestion& question) {
  std::vector<std::string> names;
  for (const checks::FabricCheck& check : checks::fabric_checks()) {
    if (!question.rules.chooses(check.check)) continue;
    const checks::FabricQuestion alone{.rules = {.only = {check.check}}};
    if (alone.readings().has(ReadingKind::routes)) names.emplace_back(word(check.check));
  }
  return fmt::format("--skip {} leaves them out, and --hosts reads only a job's routes", join(names, ","));
}

/// An old snapshot without counters still knows who was cabled where. What it lacks is added without cables.
void lend_counters(const Fabric& from, Fabric& to) {
  std::vector<Node> added;
  for (const Node& node : from.nodes) {
    const std::optional<NodeIndex> index = to.find(node.id);
    Node& same = index ? to.nodes[*index] : added.emplace_back(Node{.id = node.id, .kind = node.kind});
    for (const Port& port : node.ports) same.ensure_port(port.number).counters = port.counters;
  }
  std::ranges::move(added, std::back_inserter(to.nodes));
  sort_fabric(to);
}

}  // namespace

checks::DoctorCase gather_case(const DoctorOptions& options, const Fabric* last_reading) {
  source::Source source(options.source);
  const checks::FabricQuestion asked =
      question_of(options, {chosen_hosts(options, source), options.source.selector.rail});
  std::optional<Fabric> since;
  if (options.since) source.apply_names(since.emplace(source::read_saved_fabric(*options.since)));

  if (since) warn_of_notes(*since, "--since: ");
  ProgressLine progress;
  checks::DoctorCase found;
  if (options.source.from) {
    found = source::read_saved_case(*options.source.from, options.source.tables);
    warn_of_notes(found.fabric);
    source.apply_names(found.fabric);
    if (found.earlier) source.apply_names(*found.earlier);
  } else {
    found.fabric = read_fabric(source, progress.callback());
  }
  if (since) check_is_earlier(*since, found.fabric, "--since", *options.since);
  if (last_reading != nullptr) check_is_earlier(*last_reading, found.fabric, "--state", *options.state);
  // A file that is judged again has nothing new to compare.
  const bool is_same_file = last_reading != nullptr && found.fabric.taken_at &&
                            last_reading->taken_at == found.fabric.taken_at && options.source.from;
  if (!since && last_reading != nullptr && !is_same_file) source.apply_names(since.emplace(*last_reading));
  checks::FabricQuestion question = merged(asked, found.question.value_or(checks::FabricQuestion{}));
  if (found.question && !options.ignore_file) question.rules.ignore = found.question->rules.ignore;
  question.selector.hosts = topology::resolve_hosts(found.fabric, std::move(question.selector.hosts));

  if (question.plan) diff::name_switches(*question.plan, found.fabric);
  if (question.plan && since) diff::name_switches(*question.plan, *since);

  const bool is_since_enough = since && Observation(*since).held().has(ReadingKind::counters);
  if (options.since && !is_since_enough) {
    warn(fmt::format(
        "--since: {} holds no counters, so errors since then are unknown; 'ibwalk --counters --json' keeps them",
        input_name(*options.since)));
  }
  if (mad::Scheduler* scheduler = source.scheduler()) {
    announce_table_reading(progress, found.fabric, survey::nodes_with_all_routes(found.fabric, question),
                           how_to_skip_tables(question));
    const survey::WatchTime watch{from_seconds(is_since_enough ? 0 : options.watch_seconds.value_or(1)), [] {
                                    // From its first call on, an interrupt ends only the waiting.
                                    catch_stop_signals(std::chrono::minutes(1));
                                    return is_stop_requested();
                                  }};
    found.earlier = survey::survey_for_checks(*scheduler, found.fabric, question, watch, progress.callback());
    if (is_since_enough) survey::confirm_changed_counters(*scheduler, found.fabric, *since);
  }
  if (since && found.earlier && !is_since_enough) lend_counters(*found.earlier, *since);
  if (since) found.earlier = std::move(since);
  found.question = std::move(question);
  return found;
}

}  // namespace fabric_inspect::cli
