#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "checks/diagnosis_json.hpp"
#include "checks/host/host_checks.hpp"
#include "checks/host/host_reports.hpp"
#include "common/run.hpp"
#include "ibdoctor/case.hpp"
#include "ibdoctor/fabric_verdict.hpp"
#include "ibdoctor/launch.hpp"
#include "ibdoctor/replay.hpp"
#include "ibdoctor/report.hpp"

namespace fabric_inspect::cli {
namespace {

Exit present(const checks::Diagnosis& diagnosis, const Subject& subject, const DoctorOptions& options) {
  options.json ? checks::write_diagnosis(std::cout, diagnosis)
               : print_diagnosis(std::cout, diagnosis, subject, options.verbose);
  return exit_for(diagnosis, options);
}

/// Without the fabric, this host is all that can be judged, and the verdict is never clean.
Exit judge_host_instead(const DoctorOptions& options, const AccessError& obstacle) {
  const host::HostFacts facts = host::read_host_facts();
  checks::Diagnosis diagnosis = checks::diagnose_host(facts, question_of(options));
  for (const checks::FabricCheck& check : checks::fabric_checks())
    diagnosis.skipped.push_back({checks::SkipCause::no_access, "no access to it", check.check});
  diagnosis.unseen.push_back("the fabric: " + printable(obstacle.what()));
  diagnosis.conclude(checks::Verdict::host);
  const Exit exit = present(diagnosis, {"on this host", "the fabric is out of reach"}, options);
  std::cout.flush();
  if (options.json) warn(obstacle.what());
  if (options.save) warn("nothing was saved");
  return exit == Exit::findings && !facts.adapters.empty() ? exit : Exit::cannot_inspect;
}

Exit judge_fabric(const DoctorOptions& options) {
  if (options.save) check_replaceable(*options.save);
  const std::optional<checks::DoctorState> state = read_state_file(options);
  checks::DoctorCase found;
  try {
    found = gather_case(options, state ? &state->reading : nullptr);
  } catch (const AccessError& obstacle) {
    if (options.format != VerdictFormat::text) throw;
    return judge_host_instead(options, obstacle);
  }
  return report_fabric(found, state ? &*state : nullptr, options);
}

Exit judge_host(const DoctorOptions& options) {
  std::optional<host::HostFacts> earlier;
  if (options.watch_seconds > 0) {
    earlier = host::read_host_facts(options.sysfs);
    system_clock().sleep_until(system_clock().now() + from_seconds(*options.watch_seconds));
  }
  const host::HostFacts facts = host::read_host_facts(options.sysfs);
  const checks::Diagnosis diagnosis = checks::diagnose_host(facts, question_of(options), earlier ? &*earlier : nullptr);
  if (!options.json) {
    const std::string name = facts.is_this_machine ? facts.name : "the host of " + printable(options.sysfs);
    return present(diagnosis, {"on " + name, counted(facts.adapters.size(), "adapter")}, options);
  }
  checks::write_host_report(std::cout, facts, host::read_software(options.sysfs), diagnosis);
  return exit_for(diagnosis, options);
}

Exit judge_reports(const DoctorOptions& options) {
  const std::string how = "pipe 'srun ibdoctor host --json' in, or name files that hold its output";
  if (options.reports.empty() && ::isatty(STDIN_FILENO) != 0) throw InputError("there is nothing to compare", how);
  checks::HostReports read;
  for (const std::string& path : options.reports.empty() ? std::vector<std::string>{"-"} : options.reports) {
    checks::read_host_reports(read_text_file(path, 512 * kMebibyte), printable(input_name(path)), read);
  }
  if (read.reports.empty()) throw InputError(read.unreadable.front(), how);
  const checks::Diagnosis diagnosis =
      checks::compare_hosts(read.reports, rules_of(options), std::move(read.unreadable));
  return present(diagnosis, {"among " + counted(checks::count_hosts(read.reports), "host"), "by their own reports"},
                 options);
}

Exit ibdoctor(int argc, char** argv) {
  const std::optional<DoctorOptions> options = parse_doctor_options(argc, argv);
  if (!options) return Exit::clean;
  switch (options->command) {
    case DoctorCommand::fabric:
      return options->replay ? exit_for(report_recording(*options), *options) : judge_fabric(*options);
    case DoctorCommand::host: return judge_host(*options);
    case DoctorCommand::compare: return judge_reports(*options);
    case DoctorCommand::launch:
      if (!options->probe) return exit_for(report_launch(*options), *options);
      serve_as_probe(*options->probe);
      break;
    case DoctorCommand::checks: options->json ? write_checks(std::cout) : print_checks(std::cout);
  }
  return Exit::clean;
}

}  // namespace
}  // namespace fabric_inspect::cli

int main(int argc, char** argv) {
  return fabric_inspect::cli::run("ibdoctor", [&] { return fabric_inspect::cli::ibdoctor(argc, argv); });
}
