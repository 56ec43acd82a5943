#include "tui/widgets/heat_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {
namespace {

constexpr int kGapBetweenSwitches = 3;

using Switches = std::vector<const Group*>;

bool shows_switch(const TopologyIndex& index, const Group& group, Filter& filter) {
  if (filter.empty()) return true;
  for (const Slot slot : group.slots) filter.add_link(slot);
  filter.add(topology::tier_name(index.tiers.of[index.node_of(group.slots.front())]));
  return filter.matches();
}

void lay_out_tier(const Topology& topology, const Switches& switches, int width, std::vector<MapRow>& rows) {
  int ports = 1, longest_name = 0;
  for (const Group* group : switches) {
    ports = std::max<int>(ports, topology.ports[group->slots.back()].port);
    longest_name = std::max(longest_name, static_cast<int>(display_width(group->name)));
  }
  const int name_width = std::min(longest_name, std::clamp(width - ports - 1, 12, 28));
  const int cells_a_row = std::clamp(width - name_width - 1, 1, ports);
  const int stride = name_width + 1 + cells_a_row + kGapBetweenSwitches;
  const int abreast = std::max(1, (width + kGapBetweenSwitches) / stride);
  const int rows_each = (ports + cells_a_row - 1) / cells_a_row;
  // Down the columns, as ls does, so that neighbours by name stay above one another.
  const int depth = (static_cast<int>(switches.size()) + abreast - 1) / abreast;

  const std::size_t first_row = rows.size();
  rows.resize(first_row + static_cast<std::size_t>(depth * rows_each));
  for (int i = 0; i < std::ssize(switches); ++i) {
    const int x = i / depth * stride;
    const std::size_t y = first_row + static_cast<std::size_t>(i % depth * rows_each);
    rows[y].labels.push_back({x, shortened(switches[i]->name, name_width).fit(name_width)});
    for (const Slot slot : switches[i]->slots) {
      const int place = std::max(0, topology.ports[slot].port - 1);
      rows[y + place / cells_a_row].cells.push_back({x + name_width + 1 + place % cells_a_row, slot});
    }
  }
}

Line draw_cell(const Scene& scene, Slot slot, Heat heat) {
  const Usage usage = usage_of_link(scene, slot);
  if (!usage.faults.empty()) return {usage.linked == 0 ? "x" : "!", Tone::bad};
  if (usage.linked == 0) return {"·", Tone::dim};
  if (heat == Heat::stall) {
    const PortStatus& status = scene.status[slot];
    if (!scene.frame.loads[slot].wait_ticks_per_second) return {"?", Tone::warning};
    return {level_symbol(status.stall), alarm_tone(status.stall)};
  }
  const auto share = heat == Heat::sent       ? usage.tx.share()
                     : heat == Heat::received ? usage.rx.share()
                                              : usage.fuller_share();
  return share ? Line(level_symbol(*share), load_tone(*share)) : Line("?", Tone::warning);
}

}  // namespace

std::vector<MapRow> lay_out_map(const Scene& scene, Filter filter, int width) {
  const TopologyIndex& index = *scene.index;
  std::map<unsigned, Switches, std::greater<>> tiers;
  for (const Group& group : index.switches) {
    if (shows_switch(index, group, filter)) tiers[index.tiers.of[index.node_of(group.slots.front())]].push_back(&group);
  }
  std::vector<MapRow> rows;
  for (const auto& [tier, switches] : tiers) {
    if (!rows.empty()) rows.emplace_back();
    const Line heading = Line(topology::tier_name(tier), Tone::heading)
                             .add("  " + counted(switches.size(), "switch", "switches"), Tone::dim);
    rows.push_back({.labels = {{0, heading}}});
    lay_out_tier(scene.topology(), switches, width, rows);
  }
  return rows;
}

Line draw_map_row(const Scene& scene, const MapRow& row, Heat heat, std::optional<Slot> selected) {
  Line line;
  const auto put = [&](int x, const Line& text) {
    line.add(std::string(std::max(0, x - line.width()), ' ')).add(text);
  };
  auto label = row.labels.begin();
  for (const auto& [x, slot] : row.cells) {
    for (; label != row.labels.end() && label->x < x; ++label) put(label->x, label->text);
    // An inverted block would only look like another height.
    put(x, slot == selected ? Line("@", Tone::heading).invert() : draw_cell(scene, slot, heat));
  }
  for (; label != row.labels.end(); ++label) put(label->x, label->text);
  return line;
}

Line draw_map_legend(Heat heat) {
  Line line(fmt::format("{} 0 ", word(heat)), Tone::dim);
  for (int eighths = 1; eighths <= 8; ++eighths) {
    line.add(level_symbol(eighths / 8.0), (heat == Heat::stall ? alarm_tone : load_tone)(eighths / 8.0));
  }
  line.add(" 100%   ", Tone::dim).add("!", Tone::bad).add(" fault   ", Tone::dim).add("x", Tone::bad);
  return line.add(" down   ", Tone::dim).add("?", Tone::warning).add(" unknown   · no link", Tone::dim);
}

}  // namespace fabric_inspect::tui
