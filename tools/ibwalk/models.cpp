#include "ibwalk/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "common/table.hpp"
#include "survey/model_trial.hpp"

namespace fabric_inspect::cli {
namespace {

void print_local_port(std::ostream& out, const source::Source& source) {
  const std::optional<mad::PortChoice>& port = source.local_port();
  if (!port) return void(out << "Asked of a simulated fabric\n");
  out << fmt::format("SMPs go through {}, and GMPs through {}\n", port->smi.label(), port->gsi.label()) << std::flush;
}

Cell in_milliseconds(Duration delay) { return fmt::format("{:.2f}", to_seconds(delay) * 1e3); }

void print_outcomes(std::ostream& out, const capture::Tally::Table& outcomes) {
  Table table({{"ATTRIBUTE OR REGISTER"},
               {"ASKED", Align::right},
               {"ANSWERED", Align::right},
               {"MEDIAN ms", Align::right},
               {"SLOWEST ms", Align::right},
               {"THE REST"}});
  for (auto [question, outcome] : outcomes) {
    std::vector<std::string> statuses, rest;
    for (const std::uint16_t status : outcome.statuses) statuses.push_back(fmt::format("{:#06x}", status));
    if (outcome.refused > 0) rest.push_back(fmt::format("{} with status {}", outcome.refused, join(statuses, " or ")));
    if (outcome.mismatched > 0) rest.push_back(fmt::format("{} mismatched", outcome.mismatched));
    if (outcome.silent() > 0) rest.push_back(fmt::format("{} silent", outcome.silent()));
    std::vector<Duration>& delays = outcome.delays;
    std::ranges::sort(delays);
    table.add_row({name_of(question), outcome.asked, outcome.answered,
                   delays.empty() ? std::nullopt : in_milliseconds(delays[delays.size() / 2]),
                   delays.empty() ? std::nullopt : in_milliseconds(delays.back()), join(rest)});
  }
  if (!table.empty()) table.print(out, 2);
}

Cell verdict_of(const survey::CrossCheck& check) {
  if (check.failed == 0 && check.held == 0) return {"not run", Tone::dim};
  if (check.failed == 0) return fmt::format("held, {} of {}", check.held, check.held);
  return {fmt::format("FAILED, {} of {}{}", check.failed, check.failed + check.held,
                      check.first_failure.empty() ? "" : "; " + check.first_failure),
          Tone::bad};
}

void print_trial(std::ostream& out, const Node& node, std::size_t count, const survey::ModelTrial& trial) {
  const std::string firmware =
      node.firmware ? fmt::format("firmware {} {}", to_string(node.firmware->version), node.firmware->psid)
                    : "firmware unknown";
  out << '\n'
      << paint(fmt::format("{}: {}, one of {}", node.model().value_or("An unknown model"), node.label(),
                           with_commas(count)),
               Tone::heading)
      << fmt::format("\n  {}, vendor {:#x}, device {:#06x}, {}\n", to_string(node.id), node.vendor_id.value_or(0),
                     node.device_id.value_or(0), firmware);
  print_outcomes(out, trial.outcomes);
  Table checks({{"CROSS-CHECK"}, {"RESULT"}});
  for (const survey::CrossCheck& check : trial.checks) checks.add_row({check.claim, verdict_of(check)});
  checks.print(out, 2);
  out.flush();
}

}  // namespace

Exit report_models(std::ostream& out, source::SourceOptions options, bool asks_for_registers) {
  if (options.from) throw InputError("models asks devices, and takes no --from");
  const auto tally = std::make_shared<capture::Tally>();
  options.observer = tally;
  source::Source source(std::move(options));
  mad::Scheduler& scheduler = *source.scheduler();
  print_local_port(out, source);
  Fabric fabric = read_fabric(source, ProgressLine().callback());
  const topology::Selection selection = source.select(fabric);

  bool has_failed = false;
  for (const auto [node, count] : survey::one_of_each_model(fabric, selection.node_list())) {
    const survey::ModelTrial trial = survey::try_device(scheduler, *tally, fabric, node, asks_for_registers);
    print_trial(out, fabric.nodes[node], count, trial);
    has_failed = has_failed || std::ranges::any_of(trial.checks, [](const auto& check) { return check.failed > 0; });
  }
  if (!asks_for_registers) warn("no register was asked for; add --physical");
  if (!source.options().selector.selects_all()) fabric.gaps = selection.gaps;
  const Exit exit = warn_if_partial(Observation(fabric));
  return has_failed ? Exit::findings : exit;
}

}  // namespace fabric_inspect::cli
