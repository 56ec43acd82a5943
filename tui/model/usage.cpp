#include "tui/model/usage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace fabric_inspect::tui {
namespace {

void add_condition(Usage& usage, const Scene& scene, Slot slot) {
  const PortStatus& status = scene.status[slot];
  usage.linked += status.has_link;
  usage.unjudged += status.is_unjudged && (status.has_link || scene.index->former_peers.contains(slot));
  if (status.has_faults) usage.add_faults(scene.judgement->faults.at(scene.topology().key(slot)));
  usage.stale += status.is_stale;
  usage.saturated += status.is_saturated;
  usage.hiding_stall += status.has_link && status.hides_stall;
  usage.stale_seconds = std::max(usage.stale_seconds, static_cast<float>(status.stale_seconds));
  const traffic::PortLoad load = scene.frame.loads[slot];
  const bool is_worse = !usage.most_stalled || status.stall > usage.stall;
  // Of two that are alike, a share says more than ticks.
  if (load.wait_ticks_per_second && (is_worse || (status.stall == usage.stall && load.stalled_share))) {
    usage.most_stalled = slot;
    usage.stall = status.stall;
  }
}

void add_host_faults(Usage& usage, const Scene& scene, const Group& host) {
  if (!scene.judgement || scene.judgement->diagnosis.findings.empty()) return;
  usage.add_faults(scene.judgement->faults.of_host(host.name));
  for (const Slot slot : host.slots) {
    const Node& node = scene.topology().node(slot);
    if (!node.is_switch()) usage.add_faults(scene.judgement->faults.at({node.id, 0}));
  }
}

}  // namespace

void Usage::add_faults(const checks::FaultMap::Marks& more) {
  const auto rank = [](const checks::FaultMap::Mark& mark) { return std::pair(mark.finding, mark.fault); };
  for (const checks::FaultMap::Mark& mark : more) {
    const auto place = std::ranges::lower_bound(faults, rank(mark), {}, rank);
    if (place == faults.end() || *place != mark) faults.insert(place, mark);
  }
}

double Usage::trouble() const {
  const auto errors =
      static_cast<unsigned>(std::ranges::count(faults, checks::Severity::error, &checks::FaultMap::Mark::severity));
  double weight = 0;
  for (const unsigned count :
       {errors, static_cast<unsigned>(faults.size()), unsigned{is_stalled()}, stale + unseen_hosts, saturated})
    weight = 1000 * weight + std::min(count, 999U);
  return weight;
}

Flows flows_of(const Scene& scene, std::span<const Slot> slots) {
  Flows flows;
  for (const Slot slot : slots) {
    const traffic::PortLoad load = scene.frame.loads[slot];
    flows.tx.add(load.tx_bytes_per_second, scene.status[slot].capacity);
    flows.rx.add(load.rx_bytes_per_second, scene.status[slot].capacity);
  }
  return flows;
}

Flows flows_of_link(const Scene& scene, Slot end) {
  Flows flows = flows_of(scene, {&end, 1});
  if ((flows.tx.bytes_per_second && flows.rx.bytes_per_second) || !scene.index->peers[end]) return flows;
  const Flows far = flows_of(scene, {&*scene.index->peers[end], 1});
  if (!flows.tx.bytes_per_second) flows.tx = far.rx;
  if (!flows.rx.bytes_per_second) flows.rx = far.tx;
  return flows;
}

Usage usage_of(const Scene& scene, std::span<const Slot> slots) {
  Usage usage{flows_of(scene, slots)};
  for (const Slot slot : slots) add_condition(usage, scene, slot);
  return usage;
}

Usage usage_of_host(const Scene& scene, std::uint32_t host) {
  Usage usage = usage_of(scene, scene.index->hosts[host].slots);
  add_host_faults(usage, scene, scene.index->hosts[host]);
  return usage;
}

Usage usage_of_switch(const Scene& scene, const Group& ports) {
  Usage usage = usage_of(scene, ports.slots);
  if (scene.judgement) usage.add_faults(scene.judgement->faults.at({scene.topology().node(ports.slots.front()).id, 0}));
  return usage;
}

Usage usage_of_job(const Scene& scene, std::size_t job) {
  const jobs::Job& running = scene.frame.sweep->jobs->jobs[job];
  const std::vector<std::uint32_t>& hosts = scene.job_map->jobs[job].hosts;
  Usage usage = usage_of(scene, scene.job_map->jobs[job].slots);
  usage.unseen_hosts = static_cast<unsigned>(running.hosts.size() - std::min(running.hosts.size(), hosts.size()));
  if (!scene.judgement) return usage;
  for (const std::uint32_t host : hosts) add_host_faults(usage, scene, scene.index->hosts[host]);
  const auto between = scene.judgement->between_hosts.find(running.id);
  if (between != scene.judgement->between_hosts.end()) usage.add_faults(between->second);
  return usage;
}

Usage usage_of_link(const Scene& scene, Slot end) {
  Usage usage{flows_of_link(scene, end)};
  add_condition(usage, scene, end);
  if (const auto peer = scene.index->peers[end]) add_condition(usage, scene, *peer);
  return usage;
}

Line describe_faults(const checks::FaultMap::Marks& faults, bool counts) {
  Line line;
  std::vector<std::string_view> told;
  const auto word_of = [](const checks::FaultMap::Mark& mark) { return checks::state_word(mark.check); };
  for (const checks::FaultMap::Mark& mark : faults) {
    const std::string_view what = word_of(mark);
    if (std::ranges::count(told, what) > 0) continue;
    told.push_back(what);
    const std::string counted = fmt::format("{} {}", with_commas(std::ranges::count(faults, what, word_of)),
                                            what == "errors" ? "erring" : what);
    line.add_item({counts ? counted : what, mark.severity == checks::Severity::error ? Tone::bad : Tone::warning});
  }
  return line;
}

Line state_of(const Usage& usage, bool counts) {
  Line line = describe_faults(usage.faults, counts);
  const auto add = [&](unsigned count, const std::string& what, Tone tone) {
    if (count > 0) line.add_item({counts ? std::to_string(count) + " " + what : what, tone});
  };
  const std::string age =
      usage.stale_seconds >= 1 ? " " + describe_duration(from_seconds(static_cast<int>(usage.stale_seconds))) : "";
  if (usage.is_stalled()) line.add_item({"stalled", Tone::warning});
  add(usage.stale, "stale" + age, Tone::warning);
  add(usage.unseen_hosts, "unseen", Tone::warning);
  add(usage.saturated, "stuck", Tone::warning);
  if (line.width() == 0 && usage.unjudged > 0) return {"checking", Tone::dim};
  return line.width() > 0 ? line : Line(usage.linked > 0 ? "ok" : "no link", Tone::dim);
}

Line stall_of(const Scene& scene, const Usage& usage) {
  const bool is_stalled = usage.is_stalled();
  if (usage.hiding_stall > 0 && !is_stalled) return {"unknown", Tone::warning};
  if (!usage.most_stalled) return {"-", Tone::dim};
  const traffic::PortLoad load = scene.frame.loads[*usage.most_stalled];
  return {load.stalled_share ? percent(*load.stalled_share) : brief_number(*load.wait_ticks_per_second) + "/s",
          is_stalled        ? Tone::bad
          : usage.stall > 0 ? Tone::plain
                            : Tone::dim};
}

}  // namespace fabric_inspect::tui
