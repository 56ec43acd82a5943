#include "tui/widgets/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "tui/model/usage.hpp"

namespace fabric_inspect::tui {

namespace {

/// The faults at ports, and how many findings have others. The header counts congestion itself, with what is no fault.
std::pair<checks::FaultMap::Marks, std::size_t> sort_faults(const Scene& scene) {
  if (!scene.judgement) return {};
  const std::vector<checks::Finding>& findings = scene.judgement->diagnosis.findings;
  checks::FaultMap::Marks at_links;
  std::set<std::size_t> others;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    for (std::size_t j = 0; j < findings[i].faults.size(); ++j) {
      const checks::Fault& fault = findings[i].faults[j];
      if (fault.severity == checks::Severity::note ||
          (fault.check == checks::Check::congestion && !scene.congestion.empty()))
        continue;
      if (fault.place.port) at_links.push_back({fault.check, fault.severity, i, j});
      if (!fault.place.port) others.insert(i);
    }
  }
  return {std::move(at_links), others.size()};
}

}  // namespace

Line describe_fabric(const Scene& scene) {
  const TopologyIndex& index = *scene.index;
  const Provenance source = scene.topology().fabric.source;
  Line line("ibtop  ", Tone::heading);
  if (source == Provenance::demo) line.add("simulated  ", Tone::warning);
  if (source == Provenance::sysfs) {
    return line.add(fmt::format("{} of one host, {} up", counted(index.hosts.size(), "port"), scene.overview.linked));
  }
  return line.add(join({counted(index.hosts.size(), "host"), counted(index.switches.size(), "switch", "switches"),
                        counted(scene.overview.linked, "link")}));
}

Line describe_health(const Scene& scene) {
  if (scene.frame.sweep->outage) return {"health unknown", Tone::bad};
  const Overview& overview = scene.overview;
  const auto [at_links, elsewhere] = sort_faults(scene);
  Line links = describe_faults(at_links, true);
  const auto add = [&](std::size_t count, const char* what, Tone tone) {
    if (count > 0) links.add_item({with_commas(count) + " " + what, tone});
  };
  add(scene.congestion.size(), "congested", Tone::bad);
  add(overview.stale, "stale", Tone::warning);
  add(overview.saturated, "stuck", Tone::warning);

  Line line = links.width() > 0 ? Line("links: ", Tone::dim).add(links) : Line();
  if (elsewhere > 0) line.add_item({counted(elsewhere, line.width() > 0 ? "more finding" : "finding"), Tone::warning});
  if (line.width() > 0) return line;
  if (overview.linked == 0) return {"no link is up", Tone::warning};
  if (scene.has_unjudged_ports || !scene.judgement) return {"checking", Tone::dim};
  const bool is_clean = overview.notices.empty() && scene.judgement->diagnosis.verdict == checks::Verdict::clean;
  return is_clean ? Line("healthy", Tone::good) : Line("no fault in sight", Tone::warning);
}

Line describe_traffic(const ViewContext& context, int history_length) {
  const Overview& overview = context.scene.overview;
  Line line = Line("traffic ", Tone::dim).add(rate_figure(overview.bytes_per_second, context.unit));
  if (history_length == 0) return line;
  Series recent(history_length);
  const auto known = std::min<std::ptrdiff_t>(history_length, std::ssize(overview.load_history));
  std::copy(overview.load_history.end() - known, overview.load_history.end(), recent.end() - known);
  return sparkline(recent).add("  ").add(line);
}

Lines draw_notices(const Scene& scene, Size room) {
  const std::vector<std::string>& notices = scene.overview.notices;
  Lines lines;
  for (const std::string& notice : notices) append(lines, wrap(notice, room.width, Tone::warning));
  if (std::ssize(lines) <= room.height) return lines;

  lines.clear();
  for (const std::string& notice : notices) {
    if (std::ssize(lines) < room.height) lines.emplace_back(notice, Tone::warning);
  }
  if (!lines.empty()) lines.back() = spread(lines.back(), {"(all in Events)", Tone::dim}, room.width);
  return lines;
}

}  // namespace fabric_inspect::tui
