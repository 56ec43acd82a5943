#include "tui/widgets/header.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::tui {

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
  Line line;
  const auto add = [&](std::size_t count, const char* what, Tone tone) {
    if (count > 0) line.add_item({with_commas(count) + " " + what, tone});
  };
  add(overview.down, "down", Tone::bad);
  add(overview.with_errors, "erring", Tone::bad);
  add(scene.congestion.size(), "congested", Tone::bad);
  add(overview.inactive, "inactive", Tone::warning);
  add(overview.stale, "stale", Tone::warning);
  add(overview.saturated, "saturated", Tone::warning);
  if (line.width() > 0) return Line("links: ", Tone::dim).add(line);
  if (overview.linked == 0) return {"no link is up", Tone::warning};
  return overview.notices.empty() ? Line("healthy", Tone::good) : Line("no fault in sight", Tone::warning);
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
