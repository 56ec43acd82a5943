#include "exports/page_heading.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "topology/selection.hpp"

namespace fabric_inspect::exports {
namespace {

/// "2026-03-01 03:10 UTC".
std::string to_the_minute(WallTime time) {
  const std::string text = to_rfc3339(time);
  return fmt::format("{} {} UTC", text.substr(0, 10), text.substr(11, 5));
}

std::string what_was_judged(const Fabric& fabric, const topology::Selector& selector) {
  std::string where = topology::is_excerpt(fabric) && selector.selects_all() ? "in a part of the " : "in the ";
  where += fabric.source == Provenance::demo ? "simulated fabric" : "fabric";
  if (!selector.hosts.empty())
    where += (selector.hosts.size() == 1 ? " at " : " between ") + printable(checks::list_names(selector.hosts));
  if (selector.rail) where += " on rail " + printable(*selector.rail);
  return where;
}

std::string page_verdict(const checks::Diagnosis& diagnosis, const std::string& where) {
  if (diagnosis.verdict == checks::Verdict::clean) return "Clean: no fault " + where;
  if (diagnosis.verdict == checks::Verdict::unknown)
    return "Unknown: no fault " + where + ", but not all could be seen";
  std::vector<std::string> counts;
  for (const checks::Severity severity : {checks::Severity::error, checks::Severity::warning}) {
    if (diagnosis.count(severity) > 0) counts.push_back(counted(diagnosis.count(severity), word(severity)));
  }
  return fmt::format("Faults {}: {}", where, join(counts, " and "));
}

std::string how_it_was_read(const Fabric& fabric) {
  switch (fabric.source) {
    case Provenance::live: return fabric.origin ? "a walk from " + fabric.label(*fabric.origin) : "a walk";
    case Provenance::demo: return "the simulator";
    case Provenance::ibnetdiscover: return "an ibnetdiscover dump";
    case Provenance::sysfs: return "a host's own ports";
    case Provenance::ibdiagnet: return "the output of ibdiagnet";
    case Provenance::subnet_list: return "a subnet list";
  }
  return "";
}

/// A file's time may be that of a copy, so it never passes for the time of the walk.
std::string when_it_was_read(const Fabric& fabric, const PageSource& source) {
  if (fabric.taken_at) return "taken " + to_the_minute(*fabric.taken_at);
  if (source.date_in_file) return fmt::format("dated {}, local time", *source.date_in_file);
  return source.file_changed_at ? "the file was last changed " + to_the_minute(*source.file_changed_at)
                                : "its date is not known";
}

/// ibnetdiscover's heading has no time zone, so it is text for people and no part of the fabric.
std::optional<std::string> date_in_heading(const std::string& path) {
  constexpr std::string_view mark = "# Topology file: generated on ";
  constexpr std::size_t longest_date = 40;
  std::string head(64 * std::size_t{1024}, '\n');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  const std::size_t at = head.find(mark);
  if (at == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(head).substr(at + mark.size(), longest_date);
  const std::string_view date = trim(rest.substr(0, rest.find_first_of("\r\n")));
  return date.empty() ? std::nullopt : std::optional(printable(date));
}

}  // namespace

PageSource page_source(const std::optional<std::string>& from, const topology::Selector& selector) {
  using std::chrono::system_clock;
  PageSource source{.selector = selector, .made_at = std::chrono::floor<std::chrono::seconds>(system_clock::now())};
  if (!from) return source;
  // The page goes to other people, whom the sender's folders do not concern.
  std::filesystem::path path = std::filesystem::path(*from).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  source.file = input_name(path.filename().string());
  struct stat status {};
  if (*from != "-" && ::stat(from->c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    const WallTime changed_at{std::chrono::seconds(std::clamp<time_t>(status.st_mtime, -1, time_t{1} << 40))};
    if (is_possible_time(changed_at)) source.file_changed_at = changed_at;
    source.date_in_file = date_in_heading(*from);
  }
  return source;
}

PageHeading page_heading(const Fabric& fabric, const checks::Diagnosis& diagnosis, const PageSource& source) {
  PageHeading heading{.verdict = page_verdict(diagnosis, what_was_judged(fabric, source.selector)),
                      .basis = {"From " + (source.file ? *source.file + ", " : "") + how_it_was_read(fabric),
                                when_it_was_read(fabric, source),
                                diagnosis.watched ? "counters watched for " + describe_duration(*diagnosis.watched)
                                                  : "counters not watched"},
                      .is_part = !source.selector.selects_all() || topology::is_excerpt(fabric)};
  if (source.file && source.made_at) heading.basis.push_back("page made " + to_the_minute(*source.made_at));
  return heading;
}

}  // namespace fabric_inspect::exports
