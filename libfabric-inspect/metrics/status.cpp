#include "metrics/status.hpp"

#include <algorithm>

namespace fabric_inspect::metrics {
namespace {

/// Each shard names all, so that any that is left tells which are lost.
void write_shards(Exposition& out, const Status& status) {
  out.gauge("infiniband_exporter_shard_count", "How many shards divide the fabric.").count({}, status.shard.count);
  out.gauge("infiniband_exporter_shard_served", "1 for the shard that this exporter serves, and 0 for the others.");
  for (unsigned number = 1; number <= status.shard.count; ++number)
    out.flag({"shard", std::to_string(number)}, number == status.shard.number && !status.trouble());
}

}  // namespace

bool Status::is_overdue() const { return age > 2 * std::max(interval, sweep_time) + std::chrono::seconds(30); }

std::optional<std::string> Status::trouble() const {
  if (is_overdue()) return "no sweep has ended for " + describe_duration(age);
  return outage;
}

void write_status(Exposition& out, const Status& status) {
  out.gauge("infiniband_exporter_info", "The version of ibmetrics, and whether the fabric is live or simulated.")
      .flag(Labels("version", status.version).add("source", word(status.source)));
  out.gauge("infiniband_exporter_fabric_up", "0 while the fabric is out of reach, and all its series are absent.")
      .flag({}, !status.trouble());
  if (!status.shard.is_whole()) write_shards(out, status);
  if (status.interval == Duration{}) return;
  out.counter("infiniband_exporter_sweeps_total", "Sweeps since the start.").count({}, status.sweeps);
  out.gauge("infiniband_exporter_sweep_interval_seconds", "From the start of one sweep to that of the next.")
      .measure({}, to_seconds(status.interval));
  out.gauge("infiniband_exporter_sweep_age_seconds", "Since the last sweep ended.").measure({}, to_seconds(status.age));
}

}  // namespace fabric_inspect::metrics
