#include "ibmetrics/options.hpp"

#include "common/source_options.hpp"

namespace fabric_inspect::cli {

std::optional<MetricsOptions> parse_metrics_options(int argc, char** argv) {
  MetricsOptions options;
  double delay_seconds = 15;
  std::string counters_so_far;
  const Parser listen = [&](const std::string& given) { options.listen = parse_endpoint(given); };
  const Parser counters = [&](const std::string& given) {
    options.style.counters = metrics::parse_counter_choice(counters_so_far += ',' + given);
  };
  const Parser shard = [&](const std::string& given) { options.style.shard = topology::parse_shard(given); };

  CommandLine line("ibmetrics", "Serves a fabric's counters, links and faults to Prometheus.");
  const Option once = line.flag("--once", options.style.is_run_once, "Print one sweep, and serve nothing");
  line.option("-o,--output", "FILE", text(options.output), "With --once: replace this file in one step").needs(once);
  line.option("--listen", "ADDRESS:PORT", listen, "Where to serve /metrics (127.0.0.1:9315)").excludes(once);
  line.option("-d,--delay", "SECONDS", seconds(delay_seconds, 0.1, 86400), "From one sweep to the next (15)")
      .excludes(once);
  line.option("--counters", "LIST", counters, "Of data, packets, casts, errors, wait, fec, details; or names")
      .repeatable();
  line.option("--shard", "I/N", shard, "Sweep and serve only part I of N, such as 2/4");
  line.flag("--no-firmware", options.skips_firmware, "Ask no device for its firmware and uptime");
  line.option("--client-timeout", "SECONDS", seconds(options.client_timeout_seconds, 0.1, 3600),
              "The longest that a scrape may take (30)")
      .excludes(once)
      .group("");
  add_check_options(line, options.checks);
  add_source_options(line, options.source).needs(once);
  line.examples({"ibmetrics --listen :9315 --counters data,errors,wait",
                 "ibmetrics --once -o /var/lib/prometheus/node-exporter/infiniband.prom", "ibmetrics --demo --once"});
  if (!line.parse(argc, argv)) return std::nullopt;

  if (options.output == "-") options.output.reset();
  if (!options.style.is_run_once) options.style.interval = from_seconds(delay_seconds);
  return options;
}

metrics::Exporter exporter_of(const MetricsOptions& options) {
  return {options.style, question_of(options.checks, options.source.selector)};
}

monitor::MonitorOptions watch_for(source::Source& source, const MetricsOptions& options) {
  monitor::MonitorOptions watch = monitor::options_of(source);
  watch.shard = options.style.shard;
  watch.starts_thoroughly = has_group(options.style.counters, metrics::CounterGroup::fec) ||
                            has_group(options.style.counters, metrics::CounterGroup::details);
  watch.readings = slow_readings_of(options.style.counters);
  if (!options.skips_firmware) watch.readings.add(ReadingKind::firmware);
  if (options.checks.physical) watch.readings.add(readings_of_option(kPhysicalOption));
  return watch;
}

}  // namespace fabric_inspect::cli
