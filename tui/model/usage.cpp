#include "tui/model/usage.hpp"

#include <algorithm>

namespace fabric_inspect::tui {
namespace {

void add_condition(Usage& usage, const Scene& scene, Slot slot) {
  const PortStatus& status = scene.status[slot];
  usage.linked += status.has_link;
  usage.down += status.is_down;
  usage.inactive += status.is_inactive;
  usage.stale += status.is_stale;
  usage.with_errors += status.has_errors;
  usage.saturated += status.is_saturated;
  usage.hiding_stall += status.has_link && status.hides_stall;
  usage.stale_seconds = std::max(usage.stale_seconds, status.stale_seconds);
  const traffic::PortLoad& load = scene.frame.loads[slot];
  const bool is_worse = !usage.most_stalled || status.stall > usage.stall;
  // Of two that are alike, a share says more than ticks.
  if (load.wait_ticks_per_second && (is_worse || (status.stall == usage.stall && load.stalled_share))) {
    usage.most_stalled = slot;
    usage.stall = status.stall;
  }
}

}  // namespace

void Throughput::add(std::optional<double> rate, double link_capacity) {
  if (!rate) return;
  bytes_per_second = bytes_per_second.value_or(0) + *rate;
  capacity += link_capacity;
}

std::optional<double> Throughput::share() const {
  return capacity > 0 ? std::optional(std::min(1.0, *bytes_per_second / capacity)) : std::nullopt;
}

double Usage::trouble() const {
  double weight = 0;
  for (const unsigned count : {down, with_errors, unsigned{is_stalled()}, stale + inactive + unseen_hosts, saturated})
    weight = 1000 * weight + std::min(count, 999U);
  return weight;
}

Usage usage_of(const Scene& scene, std::span<const Slot> slots) {
  Usage usage;
  for (const Slot slot : slots) {
    usage.tx.add(scene.frame.loads[slot].tx_bytes_per_second, scene.status[slot].capacity);
    usage.rx.add(scene.frame.loads[slot].rx_bytes_per_second, scene.status[slot].capacity);
    add_condition(usage, scene, slot);
  }
  return usage;
}

Usage usage_of_link(const Scene& scene, Slot end) {
  Usage usage = usage_of(scene, {&end, 1});
  const auto peer = scene.index->peers[end];
  if (!peer) return usage;
  const traffic::PortLoad& far = scene.frame.loads[*peer];
  if (!usage.tx.bytes_per_second) usage.tx.add(far.rx_bytes_per_second, scene.status[*peer].capacity);
  if (!usage.rx.bytes_per_second) usage.rx.add(far.tx_bytes_per_second, scene.status[*peer].capacity);
  add_condition(usage, scene, *peer);
  return usage;
}

Line state_of(const Usage& usage, bool counts) {
  Line line;
  const auto add = [&](unsigned count, const std::string& what, Tone tone) {
    if (count > 0) line.add_item({counts ? std::to_string(count) + " " + what : what, tone});
  };
  const std::string age =
      usage.stale_seconds >= 1 ? " " + describe_duration(from_seconds(static_cast<int>(usage.stale_seconds))) : "";
  add(usage.down, "down", Tone::bad);
  add(usage.with_errors, counts ? "erring" : "errors", Tone::bad);
  if (usage.is_stalled()) line.add_item({"stalled", Tone::warning});
  add(usage.inactive, "inactive", Tone::warning);
  add(usage.stale, "stale" + age, Tone::warning);
  add(usage.unseen_hosts, "unseen", Tone::warning);
  add(usage.saturated, "saturated", Tone::warning);
  return line.width() > 0 ? line : Line(usage.linked > 0 ? "ok" : "no link", Tone::dim);
}

Line stall_of(const Scene& scene, const Usage& usage) {
  const bool is_stalled = usage.is_stalled();
  if (usage.hiding_stall > 0 && !is_stalled) return {"unknown", Tone::warning};
  if (!usage.most_stalled) return {"-", Tone::dim};
  const traffic::PortLoad& load = scene.frame.loads[*usage.most_stalled];
  return {load.stalled_share ? percent(*load.stalled_share) : brief_number(*load.wait_ticks_per_second) + "/s",
          is_stalled        ? Tone::bad
          : usage.stall > 0 ? Tone::plain
                            : Tone::dim};
}

}  // namespace fabric_inspect::tui
