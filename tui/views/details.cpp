// What Enter opens: a few facts and graphs above a table.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "tui/views/views.hpp"
#include "tui/widgets/columns.hpp"

namespace fabric_inspect::tui {
namespace {

struct Portrait {
  Line title;
  Lines facts;
  Usage usage;
  std::vector<Slot> graphed;
  std::vector<Slot> all;  // with the far end of a link
  std::string tx_name = "TX", rx_name = "RX";
};

Lines draw_way(const Sight& sight, const Portrait& portrait, Measure way, Size size) {
  const Scene& scene = sight.scene;
  const bool is_tx = way == Measure::tx;
  const Throughput& now = is_tx ? portrait.usage.tx : portrait.usage.rx;
  const int length = size.width - kAxisWidth;
  Line figure = rate_figure(now.bytes_per_second, sight.unit);
  if (now.share()) figure.add(" " + percent(*now.share()));

  Lines lines{spread({is_tx ? portrait.tx_name : portrait.rx_name, Tone::heading}, figure, size.width)};
  for (Line& line : graph(series_of(scene.history, portrait.graphed, *scene.atlas, way, length), size.height))
    lines.push_back(std::move(line));
  const Series below =
      series_of(scene.history, portrait.all, *scene.atlas, is_tx ? Measure::stall : Measure::errors, length);
  lines.push_back(Line(is_tx ? "wait│" : " err│", Tone::dim).add(sparkline(below, alarm_tone)));
  return lines;
}

Lines draw_portrait(const Sight& sight, const Portrait& portrait, Size size) {
  const History& history = sight.scene.history;
  Line state = Line("stall ", Tone::dim).add(stall_of(sight.scene, portrait.usage)).add("  ");
  Lines lines{spread(portrait.title, state.add(state_of(portrait.usage, portrait.graphed.size() > 1)), size.width)};
  lines.insert(lines.end(), portrait.facts.begin(), portrait.facts.end());
  if (size.height < 16) return lines;

  const Size each{std::min((size.width - 2) / 2, kAxisWidth + static_cast<int>(kHistoryLength)),
                  std::clamp(size.height / 6, 3, 10)};
  const Lines left = draw_way(sight, portrait, Measure::tx, each), right = draw_way(sight, portrait, Measure::rx, each);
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
  return line.add_item({port.address.lid ? "LID " + to_string(*port.address.lid) : "no LID", Tone::dim});
}

Line describe_end(const Scene& scene, Slot slot) {
  const Topology& topology = scene.topology();
  const LinkEnd& link = topology.port(slot).link;
  Line line = Line(scene.atlas->place(topology.ports[slot]) + ": ");
  Line facts;
  if (const auto cause = scene.sample(slot).missing)
    facts.add_item({"no counters: " + std::string(explain(*cause)), Tone::warning});
  if (link.state) facts.add_item({word(*link.state), Tone::dim});
  if (link.physical_state && !link.is_up()) facts.add_item({word(*link.physical_state), Tone::dim});
  return line.add(facts.add_item(describe_node(topology.node(slot), topology.port(slot))));
}

Sheet with_portrait(Sheet sheet, const Sight& sight, Portrait portrait) {
  sheet.preface = [sight, portrait = std::move(portrait)](Size size) { return draw_portrait(sight, portrait, size); };
  return sheet;
}

std::optional<Sheet> link_details(const Sight& sight, PortKey key) {
  const Scene& scene = sight.scene;
  const Atlas& atlas = *scene.atlas;
  const auto slot = scene.topology().find(key);
  if (!slot) return std::nullopt;
  const std::string near = atlas.place(scene.topology().ports[*slot]);
  Portrait portrait{{near, Tone::heading}, {describe_end(scene, *slot)}, usage_of_link(scene, *slot), {*slot}, {*slot}};
  std::vector<Group> sides{{near, {*slot}}};
  if (const auto peer = atlas.peers[*slot]) {
    const std::string far = atlas.place(scene.topology().ports[*peer]);
    portrait.title.add(" ─ " + far, Tone::heading);
    portrait.facts.push_back(describe_end(scene, *peer));
    portrait.all.push_back(*peer);
    portrait.tx_name = "to " + far;
    portrait.rx_name = "to " + near;
    sides.push_back({far, {*peer}});
  } else if (atlas.former_peers.contains(*slot)) {
    portrait.title.add(" was cabled to " + atlas.former_peers.at(*slot).name, Tone::dim);
  }
  if (const auto rate = scene.topology().port(*slot).link.rate()) {
    portrait.title.add("  " + to_string(*rate) + " ").add(rate_figure(data_bytes_per_second(*rate), sight.unit));
  }
  return with_portrait(counters_sheet(sight, std::move(sides)), sight, std::move(portrait));
}

Sheet group_details(const Sight& sight, const Group& group, Line facts, Side side, Sheet parts) {
  return with_portrait(
      side == Side::parts ? std::move(parts) : counters_sheet(sight, {{"ALL PORTS", group.slots}}), sight,
      {{group.name, Tone::heading}, {std::move(facts)}, usage_of(sight.scene, group.slots), group.slots, group.slots});
}

Sheet ports_of(const Sight& sight, const Group& group, int widest_peer) {
  Sheet sheet = links_sheet(sight, group.slots, widest_peer);
  sheet.usual_order = {"port"};
  return sheet;
}

std::optional<Sheet> switch_details(const Sight& sight, NodeId id, Side side) {
  const Atlas& atlas = *sight.scene.atlas;
  const Topology& topology = sight.scene.topology();
  const auto group =
      std::ranges::find(atlas.switches, id, [&](const Group& each) { return topology.node(each.slots.front()).id; });
  if (group == atlas.switches.end()) return std::nullopt;
  const Slot first = group->slots.front();
  Line facts = Line(topology::tier_name(atlas.tiers.of[atlas.node_of(first)]), Tone::dim)
                   .add_item(describe_node(topology.node(first), topology.port(first)));
  return group_details(sight, *group, facts.add_item(describe_rates(sight.scene, group->slots)), side,
                       ports_of(sight, *group, atlas.widest_port));
}

std::optional<Sheet> host_details(const Sight& sight, const std::string& name, Side side) {
  const Atlas& atlas = *sight.scene.atlas;
  const auto group = std::ranges::find(atlas.hosts, name, &Group::name);
  if (group == atlas.hosts.end()) return std::nullopt;
  Line facts = describe_rates(sight.scene, group->slots);
  for (const std::uint32_t index : sight.scene.job_map->jobs_of_host[group - atlas.hosts.begin()]) {
    const jobs::Job& job = sight.scene.frame.sweep->jobs->jobs[index];
    facts.add_item({fmt::format("job {} ({}) of {}", job.id, job.name, job.user)});
  }
  return group_details(sight, *group, facts, side, ports_of(sight, *group, atlas.widest_switch_port));
}

std::optional<Sheet> job_details(const Sight& sight, const std::string& id, Side side) {
  const Scene& scene = sight.scene;
  if (!scene.frame.sweep->jobs) return std::nullopt;
  const std::vector<jobs::Job>& jobs = scene.frame.sweep->jobs->jobs;
  const auto job = std::ranges::find(jobs, id, &jobs::Job::id);
  if (job == jobs.end()) return std::nullopt;
  std::vector<std::uint32_t> hosts = scene.job_map->hosts_of_job[job - jobs.begin()];
  std::ranges::sort(hosts);
  return group_details(
      sight, {"job " + id, slots_of_job(scene, job - jobs.begin())},
      Line(fmt::format("{} of {}, on {}", job->name, job->user, jobs::compress_host_list(job->hosts)), Tone::dim), side,
      hosts_sheet(sight, std::move(hosts)));
}

}  // namespace

Sheet details_sheet(const Sight& sight, const Subject& subject, Side side) {
  std::optional<Sheet> sheet;
  if (subject.kind == Subject::Kind::link) sheet = link_details(sight, subject.port);
  if (subject.kind == Subject::Kind::switch_) sheet = switch_details(sight, subject.port.node, side);
  if (subject.kind == Subject::Kind::host) sheet = host_details(sight, subject.name, side);
  if (subject.kind == Subject::Kind::job) sheet = job_details(sight, subject.name, side);
  return sheet ? std::move(*sheet) : Sheet{.when_empty = "That is not in sight in this frame. Esc goes back."};
}

}  // namespace fabric_inspect::tui
