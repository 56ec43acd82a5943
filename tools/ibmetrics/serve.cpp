#include <fmt/core.h>

#include "common/caveats.hpp"
#include "common/stop_signals.hpp"
#include "ibmetrics/commands.hpp"
#include "metrics/readings.hpp"
#include "metrics/site.hpp"
#include "monitor/fabric_sampler.hpp"
#include "monitor/monitor.hpp"

namespace fabric_inspect::cli {
namespace {

/// Tells when sight of the fabric is lost or regained, and is silent for as long as that stays the same.
class SightLog {
 public:
  void note(const Sweep& sweep) {
    const bool is_complete = sweep.is_complete();
    if (sweep.outage == outage_ && is_complete == was_complete_) return;
    if (sweep.outage) {
      warn("the fabric is out of reach: " + *sweep.outage);
    } else if (is_complete) {
      warn("the whole fabric is in sight again");
    } else {
      warn("the fabric is in sight only in part");
      warn_if_partial(metrics::fabric_with_readings(sweep));
    }
    outage_ = sweep.outage;
    was_complete_ = is_complete;
  }

 private:
  std::optional<std::string> outage_;
  bool was_complete_ = true;
};

std::shared_ptr<const http::GzipText> compressed_metrics(metrics::Exporter& exporter,
                                                         const std::shared_ptr<const Sweep>& sweep) {
  auto text = std::make_shared<http::GzipText>();
  metrics::Exposition out([&](std::string_view piece) { text->append(piece); });
  exporter.write(out, sweep);
  out.flush();
  return text;
}

}  // namespace

Exit serve(const MetricsOptions& options) {
  catch_stop_signals();
  metrics::Exporter exporter = exporter_of(options);
  Source source(options.source);
  const Watch watch = watch_for(source, options);

  const http::Listener listener = http::listen_at(options.listen);
  metrics::Site site(system_clock());
  std::optional<http::Server> server;
  // Early scrapers wait in the socket's queue for a first sweep that is quick, rather than being turned away.
  const Instant latest_opening = system_clock().now() + std::chrono::seconds(5);

  Monitor monitor(fabric_sampler(watch, system_clock()), options.style.interval);
  metrics::Status status{.version = FABRIC_INSPECT_VERSION, .source = watch.source, .interval = options.style.interval};
  SightLog log;
  while (!is_stop_requested()) {
    const std::shared_ptr<const Sweep> sweep = monitor.next(std::chrono::milliseconds(100));
    if (sweep) {
      ++status.sweeps;
      status.outage = sweep->outage;
      status.sweep_time = from_seconds(sweep->seconds);
      site.publish({compressed_metrics(exporter, sweep), status, sweep->began + status.sweep_time});
    }
    if (!server && (sweep || system_clock().now() >= latest_opening)) {
      server.emplace(listener.socket, from_seconds(options.client_timeout_seconds),
                     [&](std::string_view path) { return site.get(path); });
      warn(fmt::format("serving {}http://{}/metrics", options.source.demo ? "a simulated fabric on " : "",
                       to_string(listener.endpoint)));
    }
    if (sweep) log.note(*sweep);
  }
  return Exit::clean;
}

}  // namespace fabric_inspect::cli
