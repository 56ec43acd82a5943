#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "base/text.hpp"
#include "common/colour.hpp"
#include "ibrtt/reports.hpp"

namespace fabric_inspect::rtt {
namespace {

constexpr std::size_t kMostLinesOfAKind = 20;

std::string describe_place(const MatrixReport& report, std::optional<unsigned> rank, std::optional<unsigned> rail) {
  if (!rail) {
    return report.names[*rank] +
           (report.job.members[*rank].host == report.names[*rank] ? fmt::format(" (rank {})", *rank) : "");
  }
  const Rail& its_rail = report.job.rails[*rail];
  if (!rank) return "rail " + to_string(its_rail.name);
  return report.names[*rank] + " " + to_string(its_rail.ports[*rank].value_or(its_rail.name));
}

std::string describe_finding(const MatrixReport& report, const Finding& finding) {
  constexpr std::array labels{"ABSENT",  "DIED",        "SILENT", "UNUSABLE",
                              "MISSING", "UNREACHABLE", "SLOW",   "LOW BANDWIDTH"};
  static_assert(labels.size() == kWords<Fault>.size());
  std::string place = describe_place(report, finding.rank, finding.rail);
  if (finding.peer_rank || (finding.peer_rail && finding.peer_rail != finding.rail)) {
    place += " to " + describe_place(report, finding.peer_rank, finding.peer_rail);
  }
  return fmt::format("{}  {}: {}", paint(labels[static_cast<std::size_t>(finding.fault)], cli::Tone::bad), place,
                     finding.detail);
}

/// Every host that is at fault gets its line. Pairs can be thousands.
void print_some(std::ostream& out, std::string_view heading, const std::vector<std::string>& lines, std::size_t most) {
  if (lines.empty()) return;
  out << '\n' << paint(heading, cli::Tone::heading) << '\n';
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) out << "  " << lines[i] << '\n';
  if (lines.size() > most) out << fmt::format("  and {} more, which --json lists\n", with_commas(lines.size() - most));
}

}  // namespace

void print_matrix(std::ostream& out, const MatrixReport& report) {
  const Job& job = report.job;
  out << fmt::format("{}, {}, {}\n", counted(job.members.size(), "rank"), counted(job.rails.size(), "rail"),
                     counted(job.outcomes.size(), "pair"));
  if (const auto repeated = std::ranges::count_if(job.outcomes, &Outcome::is_repeated); repeated > 0) {
    out << counted(repeated, "pair") << " seemed slow and had a second try; the better figure counts\n";
  }
  print_heat_maps(out, report, Metric::round_trip);
  if (std::ranges::any_of(job.outcomes,
                          [](const Outcome& each) { return each.figures.bytes_per_second.has_value(); })) {
    print_heat_maps(out, report, Metric::bandwidth);
  }

  std::vector<std::string> hosts;
  std::vector<std::string> pairs;
  for (const Finding& finding : report.verdict.findings) {
    (finding.peer_rail ? pairs : hosts).push_back(describe_finding(report, finding));
  }
  std::vector<std::string> untested;
  untested.reserve(report.verdict.untested.size());
  for (const End end : report.verdict.untested) untested.push_back(describe_place(report, end.rank, end.rail));
  print_some(out, "At fault", hosts, hosts.size());
  print_some(out, "Pairs that no host explains: look at what lies between them", pairs, kMostLinesOfAKind);
  print_some(out, "Not tested, for want of a partner on their rail", untested, kMostLinesOfAKind);
  if (!report.verdict.findings.empty() || job.outcomes.empty()) return;
  out << '\n'
      << (job.members.size() > 2 ? paint("No host or pair is slow or unreachable.", cli::Tone::good)
                                 : "The two ranks reach each other. It takes three to tell whether one is slow.")
      << '\n';
}

}  // namespace fabric_inspect::rtt
