#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "tui/views/views.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {
namespace {

struct TreeRow {
  Slot slot;
  const traffic::CongestionTree* tree;  // null where the port's stall is unknown
  bool is_root = false;
  bool is_last = false;

  bool is_cut_short() const { return is_root && tree->kind == traffic::Bottleneck::beyond_selection; }
};

std::vector<TreeRow> list_trees(const Scene& scene) {
  std::vector<TreeRow> rows;
  for (const traffic::CongestionTree& tree : scene.congestion) {
    rows.push_back({*scene.topology().find(tree.root), &tree, true});
    for (const PortRef victim : tree.victims) rows.push_back({*scene.topology().find(victim), &tree});
    rows.back().is_last = true;
  }
  for (Slot slot = 0; slot < scene.status.size(); ++slot) {
    if (scene.status[slot].has_link && scene.status[slot].hides_stall) rows.push_back({slot, nullptr});
  }
  return rows;
}

Line draw_role(const TreeRow& row, int width) {
  if (row.tree == nullptr) return {"unknown", Tone::warning};
  if (row.is_cut_short()) return {"furthest", Tone::warning};
  if (row.is_root) return {"root", Tone::bad};
  return Line(width == 0 ? "" : row.is_last ? "└ " : "├ ", Tone::dim).add("victim");
}

std::string_view cause_of(traffic::Bottleneck kind) {
  return kind == traffic::Bottleneck::slow_receiver ? "slow receiver"
         : kind == traffic::Bottleneck::full_link   ? "link is full"
                                                    : "cause unclear";
}

std::string explain_tree(const TopologyIndex& index, const TreeRow& row) {
  if (row.tree == nullptr)
    return "This port's PortXmitWait is stuck at its maximum, so how long it stalls is unknown until somebody resets "
           "it.";
  const std::string root = index.place(row.tree->root);
  const std::string receiver = index.place(*index.topology->fabric.port(row.tree->root).peer);
  if (!row.is_root)
    return fmt::format("It waits because of {}, further downstream. Its own link is not at fault.", root);
  if (row.is_cut_short()) {
    return fmt::format("{} {}; {}.", root, traffic::kWaitsBeyondSelection, traffic::kWidenSelection);
  }
  const std::string victims = counted(row.tree->victims.size(), "port") + " upstream";
  switch (row.tree->kind) {
    case traffic::Bottleneck::slow_receiver:
      return fmt::format(
          "{} takes data more slowly than {} brings it: check its PCIe link and its load. That holds up {}.", receiver,
          root, victims);
    case traffic::Bottleneck::full_link:
      return fmt::format("More wants to go from {} to {} than the link carries. That holds up {}.", root, receiver,
                         victims);
    default: return fmt::format("{} waits, and no port that was read beyond it does. That holds up {}.", root, victims);
  }
}

/// The job at whichever end is a host.
std::string jobs_at_link(const Scene& scene, Slot slot) {
  const TopologyIndex& index = *scene.index;
  const std::string own = jobs_on(scene, index.host_of[index.node_of(slot)]);
  return own.empty() && index.peers[slot] ? jobs_on(scene, index.host_of[index.node_of(*index.peers[slot])]) : own;
}

}  // namespace

Sheet congestion_sheet(const ViewContext& context) {
  const Scene& scene = context.scene;
  const TopologyIndex& index = *scene.index;
  const auto rows = share(list_trees(scene));
  const auto slot = [rows](Row row) { return (*rows)[row].slot; };
  const auto usage = [&scene, rows](Row row) { return usage_of(scene, {&(*rows)[row].slot, 1}); };

  Sheet sheet{.size = static_cast<Row>(rows->size()), .usual_order = {"root"}};
  sheet.columns = {
      {"ROLE", essential, 8, 8, Align::left, [rows](Row row, int width) { return draw_role((*rows)[row], width); }},
      port_column(index, slot),
      peer_column(index, slot, essential, index.widest_port),
      rate_column(index, slot),
      number_column(
          "TX", nice, 9,
          [usage, unit = context.unit](Row row) { return rate_figure(usage(row).tx.bytes_per_second, unit); }),
      {"TX LOAD", important, 10, 25, Align::right,
       [=](Row row, int width) { return load_bar(usage(row).tx.share(), width); },
       [=](Row row) { return usage(row).tx.share().value_or(-1); }},
      number_column(
          "STALL", essential, 7, [&scene, usage](Row row) { return stall_of(scene, usage(row)); },
          [=](Row row) { return usage(row).stall; }),
      {"STALL HISTORY", luxury, 14, 60, Align::left,
       [&scene, rows](Row row, int width) {
         return sparkline(series_of(scene.history, {&(*rows)[row].slot, 1}, *scene.index, Measure::stall, width),
                          alarm_tone);
       }},
      text_column("JOB", important, 7, 12, [&scene, slot](Row row) { return Line(jobs_at_link(scene, slot(row))); }),
      text_column("CAUSE", useful, 13, 13, [rows](Row row) {
        if ((*rows)[row].is_cut_short()) return Line("out of sight", Tone::warning);
        return (*rows)[row].is_root ? Line(cause_of((*rows)[row].tree->kind), Tone::bad) : Line();
      })};
  sheet.subject = [&scene, slot](Row row) { return link_subject(scene, slot(row)); };
  sheet.describe = [&scene, slot, rows](Row row, Filter& filter) {
    filter.add_link(slot(row));
    filter.add(draw_role((*rows)[row], 0).text());
    filter.add(jobs_at_link(scene, slot(row)));
  };
  sheet.explain = [&index, rows](Row row) { return explain_tree(index, (*rows)[row]); };
  bool knows_waits = false;
  for (Slot slot = 0; slot < scene.frame.loads.size() && !knows_waits; ++slot)
    knows_waits = scene.frame.loads[slot].wait_ticks_per_second.has_value();
  sheet.when_empty =
      scene.topology().fabric.source == Provenance::sysfs
          ? "Following congestion takes the whole fabric. The Hosts view shows each adapter's stall."
      : knows_waits ? fmt::format("No port that was read stalls for {} of the time.", percent(traffic::kStalledShare))
                    : "No port gave PortXmitWait, so congestion is unknown.";
  return sheet;
}

}  // namespace fabric_inspect::tui
