#include <iostream>

#include "base/output_file.hpp"
#include "common/caveats.hpp"
#include "common/progress.hpp"
#include "common/stop_signals.hpp"
#include "ibmetrics/commands.hpp"
#include "metrics/readings.hpp"
#include "metrics/status.hpp"
#include "monitor/fabric_sampler.hpp"

namespace fabric_inspect::cli {
namespace {

/// A fabric that is out of reach gives a sweep with an outage.
std::shared_ptr<const Sweep> take_one_sweep(const Watch& watch) {
  try {
    ProgressLine progress;
    const std::unique_ptr<Sampler> sampler = fabric_sampler(watch, system_clock());
    sampler->start({}, progress.callback());
    return sampler->sweep(std::chrono::hours(1), {});
  } catch (const AccessError& error) {
    return std::make_shared<Sweep>(Sweep{.time = system_clock().wall(), .outage = error.what()});
  }
}

}  // namespace

Exit export_once(const MetricsOptions& options) {
  if (options.output) check_replaceable(*options.output);
  metrics::Exporter exporter = exporter_of(options);
  Source source(options.source);
  const Watch watch = watch_for(source, options);
  const std::shared_ptr<const Sweep> sweep = take_one_sweep(watch);
  const auto write_to = [&](metrics::Exposition::Sink sink) {
    metrics::Exposition out(std::move(sink));
    exporter.write(out, sweep);
    write_status(out, {.version = FABRIC_INSPECT_VERSION, .source = watch.source, .outage = sweep->outage});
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
  if (sweep->outage) return Exit::cannot_inspect;
  warn_if_simulated(sweep->topology->fabric);
  if (const auto note = source.note_on_other_fabrics(sweep->topology->fabric)) warn(*note);
  // Firmware that is unknown gets its warning, but leaves the sweep complete.
  warn_if_partial(sweep->is_complete() ? sweep->topology->fabric : metrics::fabric_with_readings(*sweep));
  return sweep->is_complete() ? Exit::clean : Exit::partial;
}

}  // namespace fabric_inspect::cli
