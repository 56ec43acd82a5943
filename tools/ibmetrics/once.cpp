#include <iostream>

#include "base/output_file.hpp"
#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "common/stop_signals.hpp"
#include "ibmetrics/commands.hpp"
#include "metrics/status.hpp"
#include "monitor/live/fabric_sampler.hpp"
#include "monitor/saved_sweep.hpp"

namespace fabric_inspect::cli {
namespace {

struct Attempt {
  std::shared_ptr<const monitor::Sweep> sweep;
  Exit failure = Exit::cannot_inspect;              // where the sweep has an outage
  std::shared_ptr<const monitor::Sweep> earlier{};  // of a file that holds two readings
};

Attempt take_one_sweep(const MetricsOptions& options) {
  source::Source source(options.source);
  if (options.source.from) {
    const WallTime now = system_clock().wall();
    Attempt saved{monitor::saved_sweep(read_fabric(source, {}), options.source.selector, now)};
    if (source.earlier() != nullptr) saved.earlier = monitor::saved_sweep(*source.earlier(), {}, now);
    return saved;
  }
  ProgressLine progress;
  const std::unique_ptr<monitor::Sampler> sampler = monitor::fabric_sampler(watch_for(source, options), system_clock());
  sampler->start({}, progress.callback());
  return {sampler->sweep(std::chrono::hours(1), {})};
}

/// Whatever keeps the sweep from being taken is its outage.
Attempt try_one_sweep(const MetricsOptions& options) try {
  return take_one_sweep(options);
} catch (const Error& error) {
  return {
      .sweep = std::make_shared<monitor::Sweep>(monitor::Sweep{.time = system_clock().wall(), .outage = error.what()}),
      .failure = dynamic_cast<const AccessError*>(&error) != nullptr ? Exit::cannot_inspect : Exit::bad_input};
}

}  // namespace

Exit export_once(const MetricsOptions& options) {
  if (options.output) check_replaceable(*options.output);
  metrics::Exporter exporter = exporter_of(options);
  const Attempt reading = try_one_sweep(options);
  const std::shared_ptr<const monitor::Sweep>& sweep = reading.sweep;
  if (reading.earlier) exporter.remember(reading.earlier);
  const Provenance wanted = options.source.demo ? Provenance::demo : Provenance::live;
  const Provenance source = sweep->topology ? sweep->topology->fabric.source : wanted;
  const auto write_to = [&](metrics::Exposition::Sink sink) {
    metrics::Exposition out(std::move(sink));
    exporter.write(out, sweep);
    write_status(
        out,
        {.version = FABRIC_INSPECT_VERSION, .source = source, .outage = sweep->outage, .shard = options.style.shard});
    out.flush();
  };

  // From here on a signal leaves no draft of the file behind.
  catch_stop_signals();
  if (sweep->outage) warn(*sweep->outage);
  if (options.output) {
    // Even after an outage: node_exporter would serve the last file's counters, frozen, for as long as it lay there.
    replace_file_in_pieces(*options.output, write_to);
  } else if (!sweep->outage) {
    bool has_reader = true;
    write_to([&](std::string_view piece) {
      has_reader = has_reader && !is_stop_requested() && flush_to_reader(std::cout << piece);
    });
    if (!has_reader) return is_stop_requested() ? Exit::partial : Exit::clean;
  }
  if (sweep->outage) return reading.failure;
  warn_if_simulated(sweep->topology->fabric);
  if (sweep->topology->other_fabrics) warn(*sweep->topology->other_fabrics);
  // Firmware that is unknown gets its warning, but leaves the sweep complete.
  warn_if_partial(monitor::SweepObservation(*sweep));
  return sweep->is_complete() ? Exit::clean : Exit::partial;
}

}  // namespace fabric_inspect::cli
