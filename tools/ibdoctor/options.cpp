#include "ibdoctor/options.hpp"

#include <algorithm>
#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"
#include "checks/host/host_checks.hpp"
#include "checks/host/host_comparison.hpp"
#include "common/source_options.hpp"
#include "launch/ladder.hpp"

namespace fabric_inspect::cli {
namespace {

void add_fabric_options(Command& line, DoctorOptions& options) {
  const Option watch =
      line.option("--watch", "SECONDS", seconds(options.watch_seconds, 0, 86400), "How long to watch the counters (1)");
  line.option("--since", "FILE", text(options.since), "Judge what changed since a saved fabric").excludes(watch);
  line.option("--save", "FILE", text(options.save), "Keep all that was read, for --from");
  line.option("--state", "FILE", text(options.state), "Remember the findings and the last reading");
  line.flag("--only-new", options.only_new, "Tell only what has changed since then");
  add_plan_option(line, options, "The cabling plan, for racks and what is missing");
}

void add_verdict_options(Command& line, DoctorOptions& options) {
  const Parser fail_on = [&options](const std::string& given) {
    options.fail_on = parse_choice<checks::Severity>(given);
  };
  line.option("--fail-on", "LEVEL", fail_on, "What gives exit 1: error, warning (default), note")
      .suggest(kWords<checks::Severity>);
  const Option json = line.flag("--json", options.json, "The verdict as JSON");
  const Parser format = [&options](const std::string& given) {
    options.format = parse_choice<VerdictFormat>(given);
    options.json = options.format == VerdictFormat::json;
    if (options.json) options.format = VerdictFormat::text;
  };
  line.option("--format", "NAME", format, "A work list in csv, or a page in html")
      .suggest(kWords<VerdictFormat>)
      .excludes(json);
  line.flag("-v,--verbose", options.verbose, "Every place of every finding");
}

Command add_launch_command(CommandLine& line, DoctorOptions& options) {
  Command command = line.subcommand("launch", "Find why a job will not start; needs no privilege");
  const Parser launcher = [&options](const std::string& given) {
    options.launcher = parse_choice<launch::Launcher>(given);
  };
  const Parser probe = [&options](const std::string& given) { options.probe = launch::parse_probe_order(given); };
  command.option("--launcher", "NAME", launcher, "srun, pbsdsh, mpirun or ssh").suggest(kWords<launch::Launcher>);
  command.option("--time-limit", "TIME", seconds(options.time_limit, 12, 3600), "It ends within this time (60)");
  command.option("--sysfs", "DIR", text(options.sysfs), "A folder that stands in for /sys on each host").group("");
  command.option("--probe", "ORDER", probe, "Be the process that it starts").group("");
  command.examples(
      {"ibdoctor launch", "ibdoctor launch --launcher mpirun", "ibdoctor launch --hosts 'node[01-02]' --launcher ssh"});
  return command;
}

/// Whether the command has a use for all that chooses a fabric, its hosts or a time.
bool takes_its_choices(const DoctorOptions& options) {
  const source::SourceOptions& source = options.source;
  if (options.command == DoctorCommand::fabric) return true;
  if (options.replay || options.since || options.save || source.demo) return false;
  if (options.watch_seconds && options.command != DoctorCommand::host) return false;
  const bool chooses_hosts =
      options.names_job() || source.from || !source.selector.selects_all() || source.port.adapter || source.port.port;
  return options.command == DoctorCommand::launch || !chooses_hosts;
}

/// An option that did nothing would let a verdict seem to say more than it does.
void reject_idle_options(const DoctorOptions& options) {
  const source::SourceOptions& source = options.source;
  if (options.save == "-") throw InputError("--save needs a file", "standard output holds the verdict");
  for (const auto& kept : {options.plan_file, options.ignore_file, options.state, source.name_map}) {
    if (std::error_code absent; options.save && kept && std::filesystem::equivalent(*options.save, *kept, absent))
      throw InputError("--save would overwrite " + printable(*kept) + ", which this run reads");
  }
  if (options.state == "-") throw InputError("--state needs a file");
  if (options.only_new && !options.state)
    throw InputError("--only-new needs --state", "name a file in which to remember");
  if (options.only_new && options.format == VerdictFormat::html)
    throw InputError("--only-new takes no --format html", "a page shows all faults");
  if ((options.command != DoctorCommand::fabric || options.replay) &&
      (options.state || options.plan_file || options.format != VerdictFormat::text)) {
    throw InputError("--state, --plan and --format are for a fabric as it is now, and take no command or --replay");
  }
  if (source.from && options.watch_seconds > 0)
    throw InputError("--watch needs a live fabric", "compare two files with --since");
  refuse_beside_replay(options, options, source);
  if (options.replay && (options.watch_seconds || options.since || options.save || source.from)) {
    throw InputError("--replay takes no --watch, --since, --save or --from", "--at and --until choose its stretch");
  }
  if (!takes_its_choices(options)) {
    throw InputError("the options that choose a fabric, or watch it, take no command");
  }
  if (options.command != DoctorCommand::fabric && options.physical)
    throw InputError("--physical reads a fabric, and takes no command");
  if (options.command == DoctorCommand::compare && (options.expected_rate || !options.host_rates.groups().empty()))
    throw InputError("give --expect to 'ibdoctor host'");
  if (options.sysfs != host::kSysfsRoot && !host::folder_exists(options.sysfs + "/class")) {
    throw InputError("--sysfs: " + options.sysfs + " has no folder 'class'", "name what stands in for /sys");
  }

  const checks::CheckRules rules{options.only, options.skip};
  const auto chooses_any = [&](const auto& table) {
    return std::ranges::any_of(table, [&](const auto& check) { return rules.chooses(check.check); });
  };
  const bool has_work = options.command == DoctorCommand::fabric ? chooses_any(checks::fabric_checks())
                        : options.command == DoctorCommand::host
                            ? chooses_any(checks::host_checks())
                            : chooses_any(checks::host_checks()) || chooses_any(checks::comparison_checks()) ||
                                  (options.command == DoctorCommand::launch && chooses_any(launch::launch_checks()));
  if (!has_work && options.command != DoctorCommand::checks) {
    throw InputError("--only and --skip leave no check of this command", "'ibdoctor checks' lists them");
  }
}

}  // namespace

std::optional<DoctorOptions> parse_doctor_options(int argc, char** argv) {
  DoctorOptions options;
  CommandLine line("ibdoctor", "Is it the fabric, the hosts, or neither? Without a command, judges the fabric.");
  Command host = line.subcommand("host", "Judge this host; needs no privilege");
  host.option("--sysfs", "DIR", text(options.sysfs), "A folder that stands in for /sys");
  host.examples({"ibdoctor host", "ibdoctor host --expect 4xNDR --json",
                 "ibdoctor host --fail-on error --skip locked-memory,cpu-locality"});
  Command compare = line.subcommand("compare", "Name the odd hosts, from their 'ibdoctor host --json'");
  compare.positional("FILE", texts(options.reports), "Their reports; by default standard input").repeatable();
  compare.examples({"srun ibdoctor host --json | ibdoctor compare", "ibdoctor compare reports/*.json"});
  const Command launching = add_launch_command(line, options);
  Command checks = line.subcommand("checks", "List the checks");
  checks.examples({"ibdoctor checks", "ibdoctor --only link-errors,link-flapping"});
  add_job_options(line, options);
  add_fabric_options(line, options);
  add_replay_options(line, options);
  add_check_options(line, options);
  add_verdict_options(line, options);
  add_source_options(line, options.source, [&] { return line.has_chosen_command() || options.replay; });
  line.examples(
      {"ibdoctor --hosts 'node[01-02]' --watch 10", "srun ibdoctor host --json | ibdoctor compare", "ibdoctor --demo"});
  if (!line.parse(argc, argv)) return std::nullopt;

  if (host.chosen()) options.command = DoctorCommand::host;
  if (compare.chosen()) options.command = DoctorCommand::compare;
  if (launching.chosen()) options.command = DoctorCommand::launch;
  if (checks.chosen()) options.command = DoctorCommand::checks;
  while (options.sysfs.size() > 1 && options.sysfs.ends_with('/')) options.sysfs.pop_back();
  reject_idle_options(options);
  return options;
}

}  // namespace fabric_inspect::cli
