#include "ibdoctor/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <ostream>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "checks/fabric/fabric_checks.hpp"
#include "checks/host/host_checks.hpp"
#include "checks/host/host_comparison.hpp"
#include "common/table.hpp"
#include "common/wrapping.hpp"
#include "json/writer.hpp"
#include "launch/ladder.hpp"

namespace fabric_inspect::cli {
namespace {

constexpr std::size_t kMostFindings = 20;
constexpr std::size_t kMostUnseen = 5;
constexpr std::string_view kIndent = "         ";
constexpr std::size_t kColumns = 120;

/// Lines after the first stand two columns further in.
void print_wrapped(std::ostream& out, std::string_view text, std::string_view indent = kIndent) {
  const std::size_t room = kColumns - indent.size();
  std::string_view more;
  for (const std::string_view line : wrap_text(text, display_width(text) <= room ? room : room - 2))
    out << indent << std::exchange(more, "  ") << line << '\n';
}

/// "new", "worse", "since 2026-03-01", or how many of its faults are new.
std::string describe_history(const checks::Faults& faults) {
  const auto news = static_cast<std::size_t>(
      std::ranges::count_if(faults, [](const checks::Fault& fault) { return fault.history->is_new; }));
  if (news == faults.size()) return "new";
  const WallTime first = std::ranges::min(faults, {}, [](const checks::Fault& fault) {
                           return fault.history->first_seen;
                         }).history->first_seen;
  const bool is_worse = std::ranges::any_of(faults, [](const checks::Fault& fault) { return fault.history->is_worse; });
  return fmt::format("{}, first seen {}{}", is_worse ? "worse" : "ongoing", to_rfc3339(first),
                     news > 0 ? fmt::format("; {} new", with_commas(news)) : "");
}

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
  if (have_one_evidence) print_wrapped(out, faults.front().evidence);
  if (faults.size() == 1 && !faults.front().plan.text.empty()) print_wrapped(out, "Plan, " + faults.front().plan.text);
  if (faults.size() == 1 || (have_one_evidence && !verbose && !faults.front().place.port)) return;

  const std::size_t samples = finding.severity == checks::Severity::note ? 1 : 3;
  const std::size_t shown = verbose || faults.size() <= samples + 1 ? faults.size() : samples;
  for (const checks::Fault& fault : std::span(faults).first(shown)) {
    print_wrapped(out, fmt::format("- {}{}{}", fault.summary, have_one_evidence ? "" : "; " + fault.evidence,
                                   fault.plan.text.empty() ? "" : "; plan, " + fault.plan.text));
  }
  if (shown < faults.size()) {
    out << fmt::format("{}- and {} more, which -v lists\n", kIndent, with_commas(faults.size() - shown));
  }
}

void print_finding(std::ostream& out, const checks::Finding& finding, bool verbose) {
  const std::string tag = fmt::format("[{}]", word(finding.check));
  const std::vector<std::string_view> lines = wrap_text(finding.summary, kColumns - kIndent.size());
  out << '\n' << paint(fmt::format("{:7}", word(finding.severity)), tone_of(finding.severity)) << "  ";
  for (const std::string_view& line : lines)
    out << (&line == lines.data() ? "" : "\n" + std::string(kIndent)) << paint(line, Tone::heading);
  const bool has_room = lines.empty() || kIndent.size() + display_width(lines.back()) + 1 + tag.size() <= kColumns;
  out << (has_room ? " " : "\n" + std::string(kIndent)) << paint(tag, Tone::dim) << '\n';
  print_faults(out, finding, verbose);
  if (!finding.hosts_touched.empty() && (verbose || finding.severity != checks::Severity::note)) {
    print_wrapped(out, fmt::format("Touches: {}{}", checks::list_names(finding.hosts_touched),
                                   finding.jobs.empty() ? ""
                                                        : fmt::format("; {}: {}", counted(finding.jobs.size(), "job"),
                                                                      checks::list_names(finding.jobs))));
  }
  if (finding.faults.front().history) print_wrapped(out, "Status: " + describe_history(finding.faults));
  print_wrapped(out, "Do: " + finding.faults.front().remedy);
}

/// The findings, what was fixed and what was not seen, then `last_notes`.
void print_body(std::ostream& out, const checks::Diagnosis& diagnosis, bool verbose,
                const std::vector<std::string>& last_notes) {
  // A finding that --only-new leaves out would never be told.
  const std::size_t shown =
      verbose || diagnosis.fixed ? diagnosis.findings.size() : std::min(diagnosis.findings.size(), kMostFindings);
  for (const checks::Finding& finding : std::span(diagnosis.findings).first(shown))
    print_finding(out, finding, verbose);

  std::vector<std::string> notes;
  if (shown < diagnosis.findings.size())
    notes.push_back(
        fmt::format("Not shown: {}, which -v lists", counted(diagnosis.findings.size() - shown, "more finding")));
  for (const checks::FixedFault& fault : diagnosis.fixed.value_or(std::vector<checks::FixedFault>{})) {
    notes.push_back(
        fmt::format("Fixed: {} [{}], first seen {}", fault.summary, word(fault.check), to_rfc3339(fault.first_seen)));
  }
  for (std::size_t i = 0; i < diagnosis.unseen.size() && (verbose || i <= kMostUnseen); ++i) {
    notes.push_back("Not seen: " + (verbose || i < kMostUnseen ? diagnosis.unseen[i] : "more, which -v lists"));
  }
  notes.insert(notes.end(), last_notes.begin(), last_notes.end());
  if (!notes.empty()) out << '\n';
  for (const std::string& note : notes) print_wrapped(out, note, "");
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
  std::vector<std::string> notes = checks::describe_ignore_file(diagnosis);
  for (const checks::Fault& fault : diagnosis.unconfirmed | std::views::take(verbose ? SSIZE_MAX : 3))
    notes.push_back("Not yet shown to be mended: " + fault.summary);
  if (diagnosis.unconfirmed.size() > 3 && !verbose)
    notes.push_back(fmt::format("Not yet shown to be mended: {} more", diagnosis.unconfirmed.size() - 3));
  for (const std::string& skipped : checks::describe_skipped(diagnosis.skipped)) notes.push_back("Skipped: " + skipped);
  print_body(out, diagnosis, verbose, notes);
}

void print_news(std::ostream& out, const checks::Diagnosis& news, const Subject& subject, bool verbose) {
  std::vector<std::string> counts;
  if (!news.findings.empty())
    counts.push_back(fmt::format("{} new or worse", counted(news.findings.size(), "finding")));
  if (!news.fixed->empty()) counts.push_back(fmt::format("{} fixed", counted(news.fixed->size(), "fault")));
  if (!news.unseen.empty()) counts.emplace_back("not all could be seen");
  print_wrapped(out, fmt::format("Changes {}: {} ({}).", subject.where, join(counts), subject.basis), "");
  print_body(out, news, verbose, {});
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
