#include "ibdoctor/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "base/text.hpp"
#include "checks/fabric/fabric_checks.hpp"
#include "checks/host/host_checks.hpp"
#include "checks/host/host_comparison.hpp"
#include "common/table.hpp"
#include "json/writer.hpp"
#include "launch/ladder.hpp"

namespace fabric_inspect::cli {
namespace {

constexpr std::size_t kMostFindings = 20;
constexpr std::size_t kMostUnseen = 5;
constexpr std::string_view kIndent = "         ";

Tone tone_of(checks::Severity severity) {
  return severity == checks::Severity::error     ? Tone::bad
         : severity == checks::Severity::warning ? Tone::warning
                                                 : Tone::dim;
}

std::string verdict_line(const checks::Diagnosis& diagnosis, const Subject& subject) {
  std::vector<std::string> counts;
  for (const checks::Severity severity : {checks::Severity::error, checks::Severity::warning}) {
    if (diagnosis.count(severity) > 0) counts.push_back(counted(diagnosis.count(severity), word(severity)));
  }
  const std::string basis = subject.basis.empty() ? "" : fmt::format(" ({})", subject.basis);
  if (diagnosis.verdict == checks::Verdict::clean) {
    return fmt::format("{}: no fault {}{}.", paint("Clean", Tone::good), subject.where, basis);
  }
  if (diagnosis.verdict == checks::Verdict::unknown) {
    return fmt::format("{}: no fault {}, but not all could be seen{}.", paint("Unknown", Tone::warning), subject.where,
                       basis);
  }
  return fmt::format("{} {}: {}{}.", paint("Faults", tone_of(diagnosis.findings.front().severity)), subject.where,
                     join(counts, " and "), basis);
}

/// The evidence comes once where they all have the same.
void print_faults(std::ostream& out, const checks::Finding& finding, bool verbose) {
  const checks::Faults& faults = finding.faults;
  const bool have_one_evidence = std::ranges::all_of(
      faults, [&](const checks::Fault& fault) { return fault.evidence == faults.front().evidence; });
  if (have_one_evidence) out << kIndent << faults.front().evidence << '\n';
  if (faults.size() == 1 || (have_one_evidence && !verbose && !faults.front().place.port)) return;

  const std::size_t samples = finding.severity == checks::Severity::note ? 1 : 3;
  const std::size_t shown = verbose || faults.size() <= samples + 1 ? faults.size() : samples;
  for (const checks::Fault& fault : std::span(faults).first(shown)) {
    out << kIndent << "- " << fault.summary << (have_one_evidence ? "" : "; " + fault.evidence) << '\n';
  }
  if (shown < faults.size()) {
    out << fmt::format("{}- and {} more, which -v lists\n", kIndent, with_commas(faults.size() - shown));
  }
}

void print_finding(std::ostream& out, const checks::Finding& finding, bool verbose) {
  out << fmt::format("\n{}  {} {}\n", paint(fmt::format("{:7}", word(finding.severity)), tone_of(finding.severity)),
                     paint(finding.summary, Tone::heading), paint(fmt::format("[{}]", word(finding.check)), Tone::dim));
  print_faults(out, finding, verbose);
  out << kIndent << "Do: " << finding.faults.front().remedy << '\n';
}

void for_each_check(auto visit) {
  for (const checks::FabricCheck& check : checks::fabric_checks()) visit(word(check.check), "fabric", check.finds);
  for (const checks::HostCheck& check : checks::host_checks()) visit(word(check.check), "host", check.finds);
  for (const checks::ComparisonCheck& check : checks::comparison_checks())
    visit(word(check.check), "compare", check.finds);
  for (const launch::LaunchCheck& check : launch::launch_checks()) visit(word(check.check), "launch", check.finds);
}

}  // namespace

std::string describe_scope(Provenance source, const topology::Selector& selector) {
  std::string where = source == Provenance::demo    ? "in the simulated fabric"
                      : source == Provenance::sysfs ? "on the host's own ports"
                                                    : "in the fabric";
  if (!selector.hosts.empty())
    where += (selector.hosts.size() == 1 ? " at " : " between ") + checks::list_names(selector.hosts);
  return selector.rail ? where + " on rail " + printable(*selector.rail) : where;
}

void print_diagnosis(std::ostream& out, const checks::Diagnosis& diagnosis, const Subject& subject, bool verbose) {
  out << verdict_line(diagnosis, subject) << '\n';
  const std::size_t shown = verbose ? diagnosis.findings.size() : std::min(diagnosis.findings.size(), kMostFindings);
  for (const checks::Finding& finding : std::span(diagnosis.findings).first(shown))
    print_finding(out, finding, verbose);

  std::vector<std::string> notes;
  if (shown < diagnosis.findings.size()) {
    notes.push_back(
        fmt::format("Not shown: {}, which -v lists", counted(diagnosis.findings.size() - shown, "more finding")));
  }
  for (std::size_t i = 0; i < diagnosis.unseen.size() && (verbose || i <= kMostUnseen); ++i) {
    notes.push_back("Not seen: " + (verbose || i < kMostUnseen ? diagnosis.unseen[i] : "more, which -v lists"));
  }
  std::ranges::move(checks::describe_ignore_file(diagnosis), std::back_inserter(notes));
  for (const std::string& skipped : checks::describe_skipped(diagnosis.skipped)) notes.push_back("Skipped: " + skipped);
  if (!notes.empty()) out << '\n' << join(notes, "\n") << '\n';
}

void print_checks(std::ostream& out) {
  Table table({{"CHECK"}, {"OF"}, {"FINDS"}});
  for_each_check([&](std::string_view name, std::string_view of, std::string_view finds) {
    table.add_row({name, of, finds});
  });
  table.print(out);
}

void write_checks(std::ostream& out) {
  json::Writer json(out);
  json.object([&] {
    json.member("schema", "fabric-inspect/doctor-checks/1");
    json.array("checks", [&] {
      for_each_check([&](std::string_view name, std::string_view of, std::string_view finds) {
        json.object([&] {
          json.member("check", name);
          json.member("of", of);
          json.member("finds", finds);
        });
      });
    });
  });
}

}  // namespace fabric_inspect::cli
