#include "ibdoctor/fabric_verdict.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <sstream>

#include "base/clock.hpp"
#include "base/file.hpp"
#include "base/output_file.hpp"
#include "checks/diagnosis_json.hpp"
#include "checks/fabric/routing/finding_users.hpp"
#include "checks/fault_map.hpp"
#include "checks/state/fault_history.hpp"
#include "common/job_option.hpp"
#include "exports/exports.hpp"
#include "exports/work_list.hpp"
#include "ibdoctor/report.hpp"

namespace fabric_inspect::cli {

namespace {

Subject subject_of(const checks::DoctorCase& found, const checks::Diagnosis& diagnosis, bool is_saved) {
  Subject subject{describe_scope(found.fabric.source, found.question->selector),
                  diagnosis.watched ? "watched for " + describe_duration(*diagnosis.watched) : "not watched"};
  if (is_saved) {
    const auto& time = found.fabric.taken_at;
    subject.basis +=
        time ? ", as saved at " + to_rfc3339(std::chrono::floor<std::chrono::seconds>(*time)) : ", as saved";
  }
  return subject;
}

void write_page(const checks::DoctorCase& found, const checks::Diagnosis& diagnosis, const DoctorOptions& options) {
  const topology::Selector& selector = found.question->selector;
  Fabric fabric = found.fabric;
  const checks::FaultMap faults(fabric, diagnosis);
  topology::Tiers tiers = topology::infer_tiers(fabric);
  // Where none of the hosts is there, that is the finding, and the map shows what is.
  if (!selector.selects_all() && !checks::Scope(fabric, selector).ends().empty()) {
    const topology::Selection selection = topology::select_part(fabric, selector);
    tiers = topology::keep_tiers(tiers, selection.node_list());
    topology::narrow(fabric, selection);
  }
  exports::write_html(std::cout, fabric, tiers, diagnosis, faults, exports::page_source(options.source.from, selector));
}

void write_verdict(const checks::DoctorCase& found, const checks::Diagnosis& diagnosis, const DoctorOptions& options) {
  if (options.json) return checks::write_diagnosis(std::cout, diagnosis, found.fabric.source);
  if (options.format == VerdictFormat::html) return write_page(found, diagnosis, options);
  const Subject subject = subject_of(found, diagnosis, options.source.from.has_value());
  if (options.format == VerdictFormat::text) {
    return options.only_new ? print_news(std::cout, diagnosis, subject, options.verbose)
                            : print_diagnosis(std::cout, diagnosis, subject, options.verbose);
  }
  exports::write_work_list(std::cout, diagnosis, std::min(options.fail_on, checks::Severity::warning));
  std::cout.flush();
  for (const std::string& unseen : diagnosis.unseen) warn("not seen: " + unseen);
}

void replace_with(const std::string& path, auto write) {
  std::ostringstream text;
  text.exceptions(std::ios::badbit);
  write(text);
  replace_file(path, text.view());
}

}  // namespace

Exit exit_for(const checks::Diagnosis& diagnosis, const DoctorOptions& options) {
  if (!diagnosis.findings.empty() && diagnosis.findings.front().severity >= options.fail_on) return Exit::findings;
  return diagnosis.unseen.empty() ? Exit::clean : Exit::partial;
}

std::optional<checks::DoctorState> read_state_file(const DoctorOptions& options) {
  if (!options.state) return std::nullopt;
  check_replaceable(*options.state);
  std::error_code ignored;
  if (!std::filesystem::exists(*options.state, ignored)) return std::nullopt;
  try {
    return checks::read_state(read_text_file(*options.state, 1024 * kMebibyte), input_name(*options.state));
  } catch (const InputError& error) {
    throw InputError(std::string("--state: ") + error.what(), "it is left as it is; move it away to start afresh");
  }
}

Exit report_fabric(const checks::DoctorCase& found, const checks::DoctorState* state, const DoctorOptions& options) {
  const Fabric* earlier = found.earlier ? &*found.earlier : nullptr;
  const topology::LastPeers last_peers = checks::last_peers_of(state, earlier, found.fabric);
  const Observation now(found.fabric), before(earlier != nullptr ? *earlier : found.fabric);
  checks::Diagnosis diagnosis =
      checks::diagnose({now, earlier != nullptr ? std::vector{&before} : std::vector<const Observation*>{}, last_peers},
                       *found.question);

  // Today's jobs say nothing of a saved fabric.
  std::vector<jobs::Job> running = found.running;
  checks::name_link_users(diagnosis, found.fabric, found.question->selector, [&] {
    if (!options.source.from) running = jobs_running_now(source::Source(options.source).demo()).value_or(running);
    return running;
  });

  std::optional<checks::DoctorState> next;
  if (options.state) {
    const WallTime time =
        std::chrono::floor<std::chrono::seconds>(found.fabric.taken_at.value_or(system_clock().wall()));
    next = checks::recall_faults(state, found.fabric, last_peers.lost(), *found.question, time, diagnosis);
  }
  if (options.only_new) diagnosis = checks::news_of(std::move(diagnosis), state, options.fail_on);
  if (!options.only_new || !diagnosis.findings.empty() || !diagnosis.fixed->empty() || !diagnosis.unseen.empty())
    write_verdict(found, diagnosis, options);

  if (options.save) {
    checks::DoctorCase kept = found;
    kept.running = std::move(running);
    replace_with(*options.save, [&](std::ostream& out) { checks::write_case(out, kept); });
  }
  // What nobody was told must still be news in the next run, and a work list or a page tells of no fix.
  if (next && (options.json || options.format == VerdictFormat::text) && std::cout.flush())
    replace_with(*options.state, [&](std::ostream& out) { checks::write_state(out, *next); });
  return exit_for(diagnosis, options);
}

}  // namespace fabric_inspect::cli
