#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "metrics/families.hpp"

namespace fabric_inspect::metrics {
namespace {

/// Of reading one device, or many.
struct Outcome {
  Labels labels;
  double seconds = 0;
  std::size_t errors = 0;
  std::size_t timeouts = 0;
};

bool is_silence(Cause cause) {
  using enum Cause;
  return cause == no_answer || cause == class_ignored || cause == node_incomplete || cause == manager_silent;
}

std::string collector_name(std::string_view part, const Style& style) {
  return fmt::format("{}{}", part, style.is_run_once ? "-runonce" : "");
}

/// Devices are read side by side, so each one's time counts from the start of the sweep.
Outcome outcome_of(const monitor::Sweep& sweep, const Device& device) {
  Outcome outcome{device.labels};
  for (const monitor::Slot slot : device.slots) {
    const monitor::Sample& sample = sweep.samples[slot];
    const bool is_stale = sweep.is_stale(slot);
    if (is_stale) (is_silence(*sample.missing) ? outcome.timeouts : outcome.errors) = 1;
    outcome.seconds =
        std::max(outcome.seconds,
                 is_stale ? sweep.seconds : std::min(sweep.seconds, to_seconds(sample.read_at - sweep.began_at)));
  }
  return outcome;
}

/// Gives their sum.
Outcome write_device_outcomes(Exposition& out, const monitor::Sweep& sweep, DeviceKind kind,
                              const std::vector<Device>& devices, const Style& style) {
  const std::string collector = collector_name(word(kind), style);
  Outcome all{Labels("collector", collector)};
  std::vector<Outcome> outcomes;
  for (const Device& device : devices) {
    Outcome outcome = outcome_of(sweep, device);
    all.seconds = std::max(all.seconds, outcome.seconds);
    all.errors += outcome.errors;
    all.timeouts += outcome.timeouts;
    outcome.labels.add(all.labels);
    outcomes.push_back(outcome);
    // The details are asked only of ports that gave their counters, so they share that outcome.
    if (!has_group(style.counters, CounterGroup::details)) continue;
    outcome.labels = device.labels.with("collector", collector + "-rcv-err");
    outcomes.push_back(outcome);
  }
  out.gauge(metric_name(kind, "collect_duration_seconds"), "From the start of the sweep to the device's last answer.");
  for (const Outcome& each : outcomes) out.measure(each.labels, each.seconds);
  out.gauge(metric_name(kind, "collect_error"), "1 where counters are missing for a reason other than silence.");
  for (const Outcome& each : outcomes) out.count(each.labels, each.errors);
  out.gauge(metric_name(kind, "collect_timeout"), "1 where counters are missing because the device is silent.");
  for (const Outcome& each : outcomes) out.count(each.labels, each.timeouts);
  return all;
}

Outcome outcome_of_walk(const monitor::Sweep& sweep, const Style& style) {
  Outcome walk{Labels("collector", collector_name("ibnetdiscover", style)), sweep.walk_seconds};
  if (sweep.outage) {
    walk.errors = 1;
  } else {
    for (const Gap& gap : sweep.topology->fabric.gaps) ++(is_silence(gap.cause) ? walk.timeouts : walk.errors);
  }
  return walk;
}

void write_collectors(Exposition& out, const monitor::Sweep& sweep, const std::vector<Outcome>& collectors,
                      const Style& style) {
  out.gauge("infiniband_exporter_collector_duration_seconds", "Of the last whole walk, or of reading the counters.");
  for (const Outcome& each : collectors) out.measure(each.labels, each.seconds);
  out.gauge("infiniband_exporter_collect_errors", "Gaps in the topology, or unread devices, other than by silence.");
  for (const Outcome& each : collectors) out.count(each.labels, each.errors);
  out.gauge("infiniband_exporter_collect_timeouts", "Gaps in the topology, or unread devices, by silence.");
  for (const Outcome& each : collectors) out.count(each.labels, each.timeouts);
  if (!style.is_run_once) return;
  out.gauge("infiniband_exporter_last_execution", "When the sweep ended, in Unix time.");
  const auto unix_time = std::chrono::floor<std::chrono::seconds>(sweep.time.time_since_epoch());
  for (const Outcome& each : collectors) out.count(each.labels, unix_time.count());
}

void write_what_is_missing(Exposition& out, const monitor::Sweep& sweep, const Devices& devices,
                           topology::Shard shard) {
  const Fabric& fabric = sweep.topology->fabric;
  // One cause is always there, so that a sum is 0 and not absent.
  std::map<Cause, std::size_t> gaps{{Cause::no_answer, 0}};
  std::map<Cause, std::size_t> unread = gaps;
  std::map<Cause, std::size_t> without_firmware;
  std::map<std::pair<ReadingKind, Cause>, std::size_t> without_physical;
  monitor::SweepObservation(sweep).for_each_lack([&](ReadingKind kind, PortRef place, Cause cause) {
    if (!shard.has_port(fabric, place)) return;
    if (kind == ReadingKind::counters) ++unread[cause];
    if (kind == ReadingKind::firmware) ++without_firmware[cause];
    if (info(kind).option == kPhysicalOption) ++without_physical[{kind, cause}];
  });
  // Any gap may hide links of any shard.
  for (const Gap& gap : fabric.gaps) ++gaps[gap.cause];
  if (devices.ports_left_out > 0) unread[Cause::duplicate_guid] += devices.ports_left_out;
  out.gauge("infiniband_exporter_gaps", "Places behind which the fabric could not be seen.");
  for (const auto& [cause, count] : gaps) out.count({"cause", word(cause)}, count);
  out.gauge("infiniband_exporter_unread_ports", "Ports whose counters are absent from this sweep.");
  for (const auto& [cause, count] : unread) out.count({"cause", word(cause)}, count);
  out.gauge("infiniband_exporter_refusing_ports", "Ports that refuse one of the two attributes with their counters.");
  for (const CounterAttribute attribute : values_of<CounterAttribute>()) {
    std::size_t refusing = 0;
    for (monitor::Slot slot = 0; slot < sweep.topology->size(); ++slot) {
      if (sweep.samples[slot].refused.has(attribute) && shard.has_port(fabric, sweep.topology->ports[slot])) ++refusing;
    }
    out.count({"attribute", word(attribute)}, refusing);
  }
  out.gauge("infiniband_exporter_unread_firmware", "Devices that were asked for their firmware in vain.");
  for (const auto& [cause, count] : without_firmware) out.count({"cause", word(cause)}, count);
  out.gauge("infiniband_exporter_unread_physical", "Ports and devices that were asked for such a reading in vain.");
  for (const auto& [what, count] : without_physical)
    out.count(Labels("reading", word(what.first)).add("cause", word(what.second)), count);
}

}  // namespace

void write_collection(Exposition& out, const monitor::Sweep& sweep, const Devices& devices, const Style& style) {
  std::vector collectors{outcome_of_walk(sweep, style)};
  if (!sweep.outage) {
    for (const DeviceKind kind : values_of<DeviceKind>()) {
      collectors.push_back(write_device_outcomes(out, sweep, kind, devices.of(kind), style));
    }
    write_what_is_missing(out, sweep, devices, style.shard);
    if (!style.shard.is_whole()) {
      out.gauge("infiniband_exporter_shard_switches_seen", "In the whole fabric, so the same in every shard.")
          .count({}, std::ranges::count_if(sweep.topology->fabric.nodes, &Node::is_switch));
    }
    // Prometheus dates a sample by the scrape, and so takes a rate over the wrong time by up to one interval.
    out.counter("infiniband_exporter_sweep_clock_seconds_total",
                "When the sweep began, on a clock that never steps. Divide a rate by this one's to make it exact.")
        .measure({}, to_seconds(sweep.began.time_since_epoch()));
  }
  write_collectors(out, sweep, collectors, style);

  out.gauge("infiniband_exporter_sweep_duration_seconds", "How long the last sweep took.").measure({}, sweep.seconds);
  out.counter("infiniband_exporter_mads_sent_total", "Requests sent to the fabric.").count({}, sweep.mads_sent);
  out.counter("infiniband_exporter_mad_timeouts_total", "Requests that got no answer to any try.")
      .count({}, sweep.timeouts);
}

}  // namespace fabric_inspect::metrics
