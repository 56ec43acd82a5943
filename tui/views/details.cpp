// What Enter opens: a few facts and graphs above a table.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/panel.hpp"
#include "tui/views/cables.hpp"
#include "tui/views/views.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {
namespace {

struct PortDetail {
  Line title;
  Lines facts;
  Usage usage;
  std::vector<Slot> graphed;
  std::vector<Slot> all;  // with the far end of a link
  std::string tx_name = "TX", rx_name = "RX";
};

Lines draw_way(const ViewContext& context, const PortDetail& detail, Measure way, Size size) {
  const Scene& scene = context.scene;
  const bool is_tx = way == Measure::tx;
  const Throughput& now = is_tx ? detail.usage.tx : detail.usage.rx;
  const int length = size.width - kAxisWidth;
  Line figure = rate_figure(now.bytes_per_second, context.unit);
  if (now.share()) figure.add(" " + percent(*now.share()));

  Lines lines{spread({is_tx ? detail.tx_name : detail.rx_name, Tone::heading}, figure, size.width)};
  for (Line& line : graph(series_of(scene.history, detail.graphed, *scene.index, way, length), size.height))
    lines.push_back(std::move(line));
  const Series below =
      series_of(scene.history, detail.all, *scene.index, is_tx ? Measure::stall : Measure::errors, length);
  lines.push_back(Line(is_tx ? "wait│" : " err│", Tone::dim).add(sparkline(below, alarm_tone)));
  return lines;
}

Lines draw_detail(const ViewContext& context, const PortDetail& detail, Size size) {
  const History& history = context.scene.history;
  Line state = Line("stall ", Tone::dim).add(stall_of(context.scene, detail.usage)).add("  ");
  Lines lines{spread(detail.title, state.add(state_of(detail.usage, detail.graphed.size() > 1)), size.width)};
  lines.insert(lines.end(), detail.facts.begin(), detail.facts.end());
  if (size.height < 16) return lines;

  const Size each{std::min((size.width - 2) / 2, kAxisWidth + static_cast<int>(kHistoryLength)),
                  std::clamp(size.height / 6, 3, 10)};
  const Lines left = draw_way(context, detail, Measure::tx, each), right = draw_way(context, detail, Measure::rx, each);
  if (size.height > 30) lines.emplace_back();
  for (std::size_t i = 0; i < left.size(); ++i) lines.push_back(Line(left[i]).add("  ").add(right[i]));
  if (size.height > 30) {
    const std::size_t frames = std::clamp<std::size_t>(each.width - kAxisWidth, 1, history.size());
    lines.emplace_back(
        "     the last " + describe_duration(history.back()->time() - history[history.size() - frames]->time()),
        Tone::dim);
    lines.emplace_back();
  }
  return lines;
}

Line describe_node(const Node& node, const Port& port) {
  Line line;
  if (node.model()) line.add_item({*node.model(), Tone::dim});
  line.add_item({to_string(node.id), Tone::dim});
  return line.add_item({port.address->lid ? "LID " + to_string(*port.address->lid) : "no LID", Tone::dim});
}

Line describe_end(const Scene& scene, Slot slot) {
  const Topology& topology = scene.topology();
  const LinkEnd& link = topology.port(slot).link;
  Line line = Line(scene.index->place(topology.ports[slot]) + ": ");
  Line facts;
  if (const std::string label = panel_label(topology.node(slot), topology.ports[slot].port); !label.empty())
    facts.add_item({"label " + label});
  if (const auto cause = scene.sample(slot).missing)
    facts.add_item({"no counters: " + std::string(explain(*cause)), Tone::warning});
  if (link.state) facts.add_item({word(*link.state), Tone::dim});
  if (link.physical_state && !link.is_up()) facts.add_item({word(*link.physical_state), Tone::dim});
  for (const CounterAttribute attribute : scene.sample(slot).refused.list())
    facts.add_item({fmt::format("refuses {}", word(attribute)), Tone::warning});
  return line.add(facts.add_item(describe_node(topology.node(slot), topology.port(slot))));
}

Sheet with_detail(Sheet sheet, const ViewContext& context, PortDetail detail) {
  sheet.preface = [context, detail = std::move(detail)](Size size) { return draw_detail(context, detail, size); };
  return sheet;
}

std::optional<Sheet> link_details(const ViewContext& context, PortKey key, Side side) {
  const Scene& scene = context.scene;
  const TopologyIndex& index = *scene.index;
  const auto slot = scene.topology().find(key);
  if (!slot) return std::nullopt;
  const std::string near = index.place(scene.topology().ports[*slot]);
  PortDetail detail{{near, Tone::heading}, {describe_end(scene, *slot)}, usage_of_link(scene, *slot), {*slot}, {*slot}};
  std::vector<Group> sides{{near, {*slot}}};
  if (const auto peer = index.peers[*slot]) {
    const std::string far = index.place(scene.topology().ports[*peer]);
    detail.title.add(" ─ " + far, Tone::heading);
    detail.facts.push_back(describe_end(scene, *peer));
    detail.all.push_back(*peer);
    detail.tx_name = "to " + far;
    detail.rx_name = "to " + near;
    sides.push_back({far, {*peer}});
  } else if (index.former_peers.contains(*slot)) {
    detail.title.add(" was cabled to " + index.former_peers.at(*slot).name, Tone::dim);
  }
  if (const auto rate = scene.topology().rate(*slot)) {
    detail.title.add("  " + to_string(*rate) + " ").add(rate_figure(data_bytes_per_second(*rate), context.unit));
  }
  for (const checks::FaultMap::Mark& mark : detail.usage.faults) {
    detail.facts.emplace_back(scene.judgement->diagnosis.findings[mark.finding].faults[mark.fault].summary,
                              Tone::warning);
  }
  const bool shows_signal = side == Side::parts && has_physical_readings(scene, *slot);
  return with_detail(shows_signal ? link_signal_sheet(context, sides) : counters_sheet(context, std::move(sides)),
                     context, std::move(detail));
}

Sheet group_details(const ViewContext& context, const Group& group, Usage usage, Line facts, Side side, Sheet parts) {
  if (side != Side::parts) parts = counters_sheet(context, {{"ALL PORTS", group.slots}});
  return with_detail(std::move(parts), context,
                     {{group.name, Tone::heading}, {std::move(facts)}, std::move(usage), group.slots, group.slots});
}

Sheet ports_of(const ViewContext& context, const Group& group, int widest_peer) {
  Sheet sheet = links_sheet(context, group.slots, widest_peer);
  sheet.usual_order = {"port"};
  return sheet;
}

std::optional<Sheet> switch_details(const ViewContext& context, NodeId id, Side side) {
  const TopologyIndex& index = *context.scene.index;
  const Topology& topology = context.scene.topology();
  const auto group =
      std::ranges::find(index.switches, id, [&](const Group& each) { return topology.node(each.slots.front()).id; });
  if (group == index.switches.end()) return std::nullopt;
  const Slot first = group->slots.front();
  Line facts = Line(topology::tier_name(index.tiers.of[index.node_of(first)]), Tone::dim)
                   .add_item(describe_node(topology.node(first), topology.port(first)));
  return group_details(context, *group, usage_of_switch(context.scene, *group),
                       facts.add_item(describe_rates(context.scene, group->slots)), side,
                       ports_of(context, *group, index.widest_port));
}

std::optional<Sheet> host_details(const ViewContext& context, const std::string& name, Side side) {
  const TopologyIndex& index = *context.scene.index;
  const auto group = std::ranges::find(index.hosts, name, &Group::name);
  if (group == index.hosts.end()) return std::nullopt;
  Line facts = describe_rates(context.scene, group->slots);
  const auto host = static_cast<std::uint32_t>(group - index.hosts.begin());
  for (const std::uint32_t number : context.scene.job_map->jobs_of_host[host]) {
    const jobs::Job& job = context.scene.frame.sweep->jobs->jobs[number];
    facts.add_item({fmt::format("job {} ({}) of {}", job.id, job.name, job.user)});
  }
  return group_details(context, *group, usage_of_host(context.scene, host), facts, side,
                       ports_of(context, *group, index.widest_switch_port));
}

std::optional<Sheet> job_details(const ViewContext& context, const std::string& id, Side side) {
  const Scene& scene = context.scene;
  if (!scene.frame.sweep->jobs) return std::nullopt;
  const std::vector<jobs::Job>& jobs = scene.frame.sweep->jobs->jobs;
  const auto job = std::ranges::find(jobs, id, &jobs::Job::id);
  if (job == jobs.end()) return std::nullopt;
  const JobPlaces& places = scene.job_map->jobs[job - jobs.begin()];
  std::vector<std::uint32_t> hosts = places.hosts;
  std::ranges::sort(hosts);
  return group_details(context, {"job " + id, places.slots}, usage_of_job(scene, job - jobs.begin()),
                       Line(fmt::format("{} of {}, on {}", job->name, job->user, places.host_list), Tone::dim), side,
                       hosts_sheet(context, std::move(hosts)));
}

}  // namespace

Sheet details_sheet(const ViewContext& context, const Subject& subject, Side side) {
  std::optional<Sheet> sheet;
  if (subject.kind == Subject::Kind::link) sheet = link_details(context, subject.port, side);
  if (subject.kind == Subject::Kind::switch_) sheet = switch_details(context, subject.port.node, side);
  if (subject.kind == Subject::Kind::host) sheet = host_details(context, subject.name, side);
  if (subject.kind == Subject::Kind::job) sheet = job_details(context, subject.name, side);
  return sheet ? std::move(*sheet) : Sheet{.when_empty = "That is not in sight in this frame. Esc goes back."};
}

}  // namespace fabric_inspect::tui
