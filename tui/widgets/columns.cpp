#include "tui/widgets/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace fabric_inspect::tui {
namespace {

/// Names get so much before a lesser column does, and never more than the second.
constexpr int kRoomForNames = 14;
constexpr int kMostForNames = 44;

Column names_up_to(int widest, std::string heading, Column::Need need) {
  const int width = std::max(widest, static_cast<int>(heading.size()) + 1);
  return {std::move(heading), need, std::min(width, kRoomForNames), std::min(width, kMostForNames), Align::left};
}

Line draw_place(const TopologyIndex& index, PortRef port, int width) {
  const Line suffix(index.port_suffix(port));
  return shortened(index.names[port.node], width == 0 ? 0 : std::max(1, width - suffix.width())).add(suffix);
}

void add_way(Sheet& sheet, const std::string& way, Throughput Flows::*member, const UsageOf& usage_of, Unit unit) {
  const auto of = [=](Row row) { return usage_of(row).*member; };
  sheet.columns.push_back(number_column(
      way, important, 9, [=](Row row) { return rate_figure(of(row).bytes_per_second, unit); },
      [=](Row row) { return of(row).bytes_per_second.value_or(-1); }));
  sheet.columns.push_back({way + " LOAD", essential, 9, 25, Align::right,
                           [=](Row row, int width) { return load_bar(of(row).share(), width); },
                           [=](Row row) { return of(row).share().value_or(-1); }});
}

}  // namespace

Column text_column(std::string heading, Column::Need need, int least_width, int most_width,
                   std::function<Line(Row)> draw, SortKey key) {
  return {std::move(heading), need,        least_width,
          most_width,         Align::left, [draw = std::move(draw)](Row row, int) { return draw(row); },
          std::move(key)};
}

Column number_column(std::string heading, Column::Need need, int width, std::function<Line(Row)> draw, SortKey key) {
  Column column = text_column(std::move(heading), need, width, width, std::move(draw), std::move(key));
  column.align = Align::right;
  return column;
}

Column name_column(std::string heading, int widest, std::function<std::string(Row)> name_of) {
  Column column = names_up_to(widest, std::move(heading), essential);
  column.draw = [name_of = std::move(name_of)](Row row, int width) { return shortened(name_of(row), width); };
  column.key = [](Row row) { return -static_cast<double>(row); };
  return column;
}

Column port_column(const TopologyIndex& index, const SlotOf& slot_of) {
  Column column = names_up_to(index.widest_port, "PORT", essential);
  column.draw = [&index, slot_of](Row row, int width) {
    return draw_place(index, index.topology->ports[slot_of(row)], width);
  };
  column.key = [&index, slot_of](Row row) { return -index.rank(index.topology->ports[slot_of(row)]); };
  return column;
}

Column peer_column(const TopologyIndex& index, const SlotOf& slot_of, Column::Need need, int widest) {
  Column column = names_up_to(index.former_peers.empty() ? widest : index.widest_port + 4, "PEER", need);
  column.draw = [&index, slot_of](Row row, int width) {
    if (const auto peer = index.topology->port(slot_of(row)).peer) return draw_place(index, *peer, width);
    const auto former = index.former_peers.find(slot_of(row));
    return Line(former == index.former_peers.end() ? "-" : "was " + former->second.name, Tone::dim);
  };
  column.key = [&index, slot_of](Row row) {
    const auto peer = index.peers[slot_of(row)];
    return peer ? -index.rank(index.topology->ports[*peer]) : -1e18;
  };
  return column;
}

Column rate_column(const TopologyIndex& index, const SlotOf& slot_of) {
  const auto rate_of = [&index, slot_of](Row row) { return index.topology->rate(slot_of(row)); };
  const auto text_of = [&topology = *index.topology, slot_of](Row row) {
    const ReportedRate rate = topology.fabric.reported_rate(topology.ports[slot_of(row)]);
    return rate.empty() ? Line("-", Tone::dim) : Line(to_string(rate));
  };
  return text_column("RATE", nice, 7, 7, text_of,
                     [=](Row row) { return rate_of(row) ? -data_bytes_per_second(*rate_of(row)) : 0; });
}

void add_usage_columns(Sheet& sheet, const ViewContext& context, const UsageOf& usage_of, const SlotsOf& slots_of,
                       bool counts_ports) {
  const Scene& scene = context.scene;
  add_way(sheet, "TX", &Usage::tx, usage_of, context.unit);
  add_way(sheet, "RX", &Usage::rx, usage_of, context.unit);
  sheet.columns.push_back(number_column(
      "STALL", useful, 7, [&scene, usage_of](Row row) { return stall_of(scene, usage_of(row)); },
      [usage_of](Row row) { return usage_of(row).stall; }));
  sheet.columns.push_back({"HISTORY", important, 7, 60, Align::left, [&scene, slots_of](Row row, int width) {
                             return sparkline(
                                 series_of(scene.history, slots_of(row), *scene.index, Measure::busier_way, width));
                           }});
  sheet.columns.push_back(text_column(
      "STATE", essential, counts_ports ? 10 : 9, 24,
      [=](Row row) { return state_of(usage_of(row), counts_ports && slots_of(row).size() > 1); },
      [usage_of](Row row) { return usage_of(row).trouble(); }));
}

void describe_state(Filter& filter, const Usage& usage) {
  if (usage.trouble() > 0) filter.add(state_of(usage, false).text());
}

Subject link_subject(const Scene& scene, Slot end, std::uint64_t detail) {
  return {.kind = Subject::Kind::link, .port = scene.topology().key(end), .detail = detail};
}

std::string jobs_on(const Scene& scene, std::optional<std::uint32_t> host) {
  if (!host || scene.job_map->jobs_of_host[*host].empty()) return "";
  const std::vector<std::uint32_t>& jobs = scene.job_map->jobs_of_host[*host];
  const std::string& first = scene.frame.sweep->jobs->jobs[jobs.front()].id;
  return jobs.size() == 1 ? first : fmt::format("{} +{}", first, jobs.size() - 1);
}

Line describe_rates(const Scene& scene, std::span<const Slot> slots) {
  std::map<std::string, unsigned> counts;
  unsigned total = 0;
  for (const Slot slot : slots) {
    const ReportedRate rate = scene.topology().fabric.reported_rate(scene.topology().ports[slot]);
    if (rate.empty() || !scene.status[slot].has_link) continue;
    ++counts[to_string(rate)];
    ++total;
  }
  if (total == 0) return {"-", Tone::dim};
  const auto [rate, count] = *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  Line line(total == 1 ? rate : fmt::format("{}× {}", count, rate));
  return count == total ? line : line.add(fmt::format(" +{}", total - count), Tone::warning);
}

Tone alarm_tone(double share) { return share >= traffic::kStalledShare ? Tone::bad : Tone::dim; }

}  // namespace fabric_inspect::tui
